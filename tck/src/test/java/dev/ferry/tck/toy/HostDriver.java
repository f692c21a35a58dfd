package dev.ferry.tck.toy;

/** A correct driver whose device is the host. */
public class HostDriver extends ToyDriver {
  public HostDriver(Toy toy) {
    super(toy);
  }

  @Override
  public ToyMemory allocate(long byteSize) {
    return super.allocate(byteSize).visible();
  }

  @Override
  public boolean runsOnHost() {
    return true;
  }
}
