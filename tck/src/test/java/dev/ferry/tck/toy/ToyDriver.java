package dev.ferry.tck.toy;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/** A correct driver, for faults to override. Its lock guards all its queues. */
public class ToyDriver implements Driver {
  private final Toy toy;
  private final AtomicLong takenBytes = new AtomicLong();

  public ToyDriver(Toy toy) {
    this.toy = toy;
  }

  @Override
  public ToyMemory allocate(long byteSize) {
    if (takenBytes.addAndGet(byteSize) > toy.totalBytes()) {
      takenBytes.addAndGet(-byteSize);
      throw new DeviceOutOfMemoryException("The toy has no room for " + byteSize + " bytes");
    }
    ToyMemory memory = ToyMemory.allocate(byteSize);
    return memory.releasedBy(
        () -> {
          memory.close();
          takenBytes.addAndGet(-byteSize);
        });
  }

  @Override
  public ToyMemory allocatePinned(long byteSize) {
    return ToyMemory.allocate(byteSize).visible();
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    return toy.queues().apply(this);
  }

  @Override
  public OptionalLong freeBytes() {
    return toy.capabilities().isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(toy.totalBytes() - takenBytes.get());
  }

  /** Takes the Java body for the C one. The kit's kernels that have none are all meant to fail. */
  @Override
  public CompiledKernel compile(Kernel kernel) {
    return new ToyKernel(
        kernel,
        kernel
            .javaBody()
            .orElseThrow(
                () -> new IllegalArgumentException("error in: " + kernel.cBody().orElseThrow())));
  }

  @Override
  public List<Object> nativeHandles() {
    return List.of(0L);
  }

  @Override
  public void close() {}
}
