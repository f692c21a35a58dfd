package dev.ferry.system.watch;

import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;

/** Shows a driver with no optional method, and with device memory that the host cannot address. */
record MinimalDriver(Driver real) implements Driver {
  @Override
  public Memory allocate(long byteSize) {
    return new Hidden(real.allocate(byteSize));
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    return real.allocatePinned(byteSize);
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    return new MinimalQueue(real.newQueue(name, priority));
  }

  @Override
  public void close() {
    real.close();
  }

  private record Hidden(Memory real) implements Memory {
    static Memory reveal(Memory memory) {
      return memory instanceof Hidden hidden ? hidden.real : memory;
    }

    @Override
    public void close() {
      real.close();
    }
  }

  private record MinimalQueue(CommandQueue real) implements CommandQueue {
    @Override
    public void copy(
        Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
      real.copy(Hidden.reveal(source), sourceOffset, Hidden.reveal(target), targetOffset, byteSize);
    }

    @Override
    public Marker record() {
      return real.record();
    }

    @Override
    public void waitFor(Marker marker) {
      real.waitFor(marker);
    }

    @Override
    public void close() {
      real.close();
    }
  }
}
