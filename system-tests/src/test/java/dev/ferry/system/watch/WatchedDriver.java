package dev.ferry.system.watch;

import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Memory;
import java.util.List;
import java.util.OptionalLong;

/** A driver whose calls and objects a {@link Watch} sees. */
final class WatchedDriver extends Handle implements Driver {
  final Disguise disguise;
  private final Driver real;
  private final long maxAllocationBytes;

  WatchedDriver(Watch watch, Driver real, Disguise disguise, long maxAllocationBytes) {
    super(watch, Call.CLOSE_DRIVER, null);
    this.real = real;
    this.disguise = disguise;
    this.maxAllocationBytes = maxAllocationBytes;
  }

  @Override
  public Memory allocate(long byteSize) {
    enter(Call.ALLOCATE, byteSize);
    return new WatchedMemory(this, real.allocate(byteSize), byteSize, Call.ALLOCATE);
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    enter(Call.ALLOCATE_PINNED, byteSize);
    return new WatchedMemory(this, real.allocatePinned(byteSize), byteSize, Call.ALLOCATE_PINNED);
  }

  private void enter(Call call, long byteSize) {
    watch.require(byteSize > 0 && byteSize <= maxAllocationBytes, "an allocation has a legal size");
    enter(call);
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    watch.require(name != null && priority != null, "no argument is null");
    enter(Call.NEW_QUEUE);
    return new WatchedQueue(this, real.newQueue(name, priority));
  }

  @Override
  public OptionalLong freeBytes() {
    enter(Call.FREE_BYTES);
    return disguise == Disguise.NONE ? real.freeBytes() : OptionalLong.empty();
  }

  @Override
  public boolean runsOnHost() {
    return disguise == Disguise.NONE && real.runsOnHost();
  }

  @Override
  public CompiledKernel compile(Kernel kernel) {
    enter(Call.COMPILE);
    return new WatchedKernel(this, real.compile(kernel));
  }

  @Override
  public List<Object> nativeHandles() {
    checkOpen();
    return real.nativeHandles();
  }

  @Override
  void release() {
    real.close();
  }

  static final class WatchedKernel extends Handle implements CompiledKernel {
    private final CompiledKernel real;

    WatchedKernel(WatchedDriver driver, CompiledKernel real) {
      super(driver.watch, Call.CLOSE_KERNEL, driver);
      this.real = real;
    }

    CompiledKernel real() {
      checkOpen();
      return real;
    }

    @Override
    void release() {
      real.close();
    }
  }
}
