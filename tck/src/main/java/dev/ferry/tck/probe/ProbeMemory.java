package dev.ferry.tck.probe;

import dev.ferry.spi.Location;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** An allocation that knows its bounds. */
final class ProbeMemory extends Resource implements Memory {
  private final Memory real;
  private final Call madeBy;
  private final boolean isPinned;

  /** The bytes before this one are another library's. */
  private final long start;

  private final long byteSize;

  ProbeMemory(Probe probe, Memory real, long byteSize, Call madeBy) {
    this(probe, real, madeBy, madeBy == Call.ALLOCATE_PINNED, 0, byteSize);
  }

  ProbeMemory(Probe probe, Memory real, Call madeBy, boolean isPinned, long start, long byteSize) {
    super(probe, Call.CLOSE_MEMORY);
    this.real = real;
    this.byteSize = byteSize;
    this.madeBy = madeBy;
    this.isPinned = isPinned;
    this.start = start;
  }

  /** Returns these bytes as another probe's driver reaches them, if it does. */
  Optional<Memory> reachFrom(Probe other) {
    checkOpen();
    return other
        .real()
        .tryReach(real)
        .map(reached -> new ProbeMemory(other, reached, Call.TRY_REACH, isPinned, start, byteSize));
  }

  /** Returns the driver's own memory, if a range of it may be used now. */
  Memory unwrap(long byteOffset, long size) {
    checkOpen();
    watch.require(
        byteOffset >= start && size > 0 && size <= byteSize - byteOffset,
        () -> "it used %s bytes from %s of %s".formatted(size, byteOffset, this));
    return real;
  }

  Region unwrap(Region region) {
    boolean legal = region.rank() <= 8 && region.runBytes() > 0;
    long span = region.runBytes();
    for (int axis = 0; axis < region.rank(); axis++) {
      legal &= region.extent(axis) >= 2 && region.byteStride(axis) >= region.runBytes();
      span += (region.extent(axis) - 1) * region.byteStride(axis);
    }
    watch.require(legal, () -> "it made a region of " + region);
    return region.withMemory(unwrap(region.byteOffset(), span));
  }

  boolean isPinned() {
    return isPinned;
  }

  long allocatedBytes() {
    return Call.ALLOCATIONS.contains(madeBy) ? byteSize : 0;
  }

  @Override
  public Optional<MemorySegment> segment() {
    return real.segment();
  }

  @Override
  public List<Object> nativeHandles() {
    checkOpen();
    return real.nativeHandles();
  }

  @Override
  public Optional<Location> location() {
    return real.location();
  }

  @Override
  void dispose() {
    checkUnused();
    real.close();
  }

  @Override
  public String toString() {
    return (isPinned ? "pinned" : "device") + " memory of " + byteSize + " bytes";
  }
}
