package dev.ferry.backend.cpu;

import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Memory;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One cpu device. Its queues share the first failure, and all devices share the ledger. */
final class CpuDriver implements Driver {
  /** There is no native context or stream. */
  static final List<Object> NO_HANDLE = List.of(0L);

  private final Ledger ledger;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  CpuDriver(Ledger ledger) {
    this.ledger = ledger;
  }

  @Override
  public Memory allocate(long byteSize) {
    return CpuMemory.allocate(byteSize, ledger);
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    return allocate(byteSize);
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    return new CpuQueue(failure);
  }

  @Override
  public OptionalLong freeBytes() {
    return OptionalLong.of(ledger.freeBytes());
  }

  @Override
  public boolean runsOnHost() {
    return true;
  }

  @Override
  public List<Object> nativeHandles() {
    return NO_HANDLE;
  }

  @Override
  public void close() {}
}
