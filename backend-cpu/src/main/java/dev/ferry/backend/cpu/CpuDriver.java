package dev.ferry.backend.cpu;

import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One cpu device. Its queues share the first failure, and all devices share the ledger. */
final class CpuDriver implements Driver {
  /** There is no native context or stream. */
  static final List<Object> NO_HANDLE = List.of(0L);

  /** No system maps the first page, so a null pointer or a small number is caught. */
  private static final long LOWEST_ADDRESS = 4096;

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
  public Region adopt(Object handle, long byteOffset, long byteSize) {
    long first = addressOf(handle, byteOffset + byteSize) + byteOffset;
    long skew = first & 15;
    MemorySegment bytes = MemorySegment.ofAddress(first - skew).reinterpret(skew + byteSize);
    return new Region(CpuMemory.foreign(bytes), skew, byteSize, new long[0], new long[0]);
  }

  private static long addressOf(Object handle, long neededBytes) {
    long address =
        switch (handle) {
          case Long raw -> raw;
          case MemorySegment segment when segment.byteSize() >= neededBytes -> segment.address();
          case MemorySegment segment ->
              throw new IllegalArgumentException(
                  "the segment has %s bytes, and the array needs %s"
                      .formatted(segment.byteSize(), neededBytes));
          default ->
              throw new IllegalArgumentException(
                  "the handle is a %s, not a MemorySegment or a Long"
                      .formatted(handle.getClass().getName()));
        };
    if (address < LOWEST_ADDRESS || address + neededBytes < 0) {
      throw new IllegalArgumentException("no memory lies at address " + address);
    }
    return address;
  }

  @Override
  public Memory pin(MemorySegment bytes) {
    return CpuMemory.foreign(bytes);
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
