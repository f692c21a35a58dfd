package dev.ferry.backend.cpu;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.spi.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** Native memory: Ferry's own, which is entered in a ledger, or somebody else's. */
final class CpuMemory implements Memory {
  /** A cache line, so that threads that work on separate arrays never share one. */
  static final int ALIGNMENT = 64;

  final MemorySegment bytes;
  private final Optional<MemorySegment> segment;
  private final Runnable free;

  private CpuMemory(MemorySegment bytes, Runnable free) {
    this.bytes = bytes;
    this.segment = Optional.of(bytes);
    this.free = free;
  }

  /** Returns memory that closing leaves alone. */
  static CpuMemory foreign(MemorySegment bytes) {
    return new CpuMemory(bytes, () -> {});
  }

  /** Some bytes, and how to give them back. */
  record Allocation(MemorySegment bytes, Runnable free) {}

  static CpuMemory allocate(long byteSize, Ledger ledger) {
    ledger.take(byteSize);
    try {
      // An arena zeroes its memory and is slow to close, but needs no --enable-native-access.
      boolean mayCallC = CpuMemory.class.getModule().isNativeAccessEnabled();
      Allocation allocation = mayCallC ? Libc.allocate(byteSize) : inArena(byteSize);
      return new CpuMemory(
          allocation.bytes(),
          () -> {
            allocation.free().run();
            ledger.giveBack(allocation.bytes().byteSize());
          });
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
  }
}
