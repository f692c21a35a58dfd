package dev.ferry.backend.cpu;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.spi.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** Native memory that is entered in a ledger. */
final class CpuMemory implements Memory {
  /** A cache line, so that threads that work on separate arrays never share one. */
  static final int ALIGNMENT = 64;

  final MemorySegment bytes;
  private final Optional<MemorySegment> segment;
  private final Runnable free;
  private final Ledger ledger;

  private CpuMemory(Allocation allocation, Ledger ledger) {
    this.bytes = allocation.bytes();
    this.segment = Optional.of(bytes);
    this.free = allocation.free();
    this.ledger = ledger;
  }

  /** Some bytes, and how to give them back. */
  record Allocation(MemorySegment bytes, Runnable free) {}

  static CpuMemory allocate(long byteSize, Ledger ledger) {
    ledger.take(byteSize);
    try {
      // An arena zeroes its memory and is slow to close, but needs no --enable-native-access.
      boolean mayCallC = CpuMemory.class.getModule().isNativeAccessEnabled();
      return new CpuMemory(mayCallC ? Libc.allocate(byteSize) : inArena(byteSize), ledger);
    } catch (OutOfMemoryError refused) {
      ledger.giveBack(byteSize);
      throw new DeviceOutOfMemoryException(
          "The operating system refused " + byteSize + " bytes", refused);
    }
  }

  @SuppressWarnings("MustBeClosedChecker") // Freeing the allocation closes the arena.
  private static Allocation inArena(long byteSize) {
    Arena arena = Arena.ofShared();
    return new Allocation(arena.allocate(byteSize, ALIGNMENT), arena::close);
  }

  @Override
  public Optional<MemorySegment> segment() {
    return segment;
  }

  @Override
  public List<Object> nativeHandles() {
    return List.of(bytes.address());
  }

  @Override
  public void close() {
    free.run();
    ledger.giveBack(bytes.byteSize());
  }
}
