package dev.ferry.tck.probe;

import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** An allocation that knows its bounds. */
final class ProbeMemory implements Memory {
  private final Ledger ledger;
  private final Memory real;
  private final long byteSize;
  private final boolean isPinned;

  private ProbeMemory(Ledger ledger, Memory real, long byteSize, boolean isPinned) {
    this.ledger = ledger;
    this.real = real;
    this.byteSize = byteSize;
    this.isPinned = isPinned;
  }

  static ProbeMemory onDevice(Ledger ledger, Memory real, long byteSize) {
    return ledger.opened(new ProbeMemory(ledger, real, byteSize, false));
  }

  static ProbeMemory pinned(Ledger ledger, Memory real, long byteSize) {
    return ledger.opened(new ProbeMemory(ledger, real, byteSize, true));
  }

  /** Returns the driver's own memory, if a range of it may be used now. */
  static Memory unwrap(Memory memory, long byteOffset, long byteSize) {
    ProbeMemory probed = (ProbeMemory) memory;
    probed.ledger.checkOpen(probed);
    probed.ledger.require(
        byteOffset >= 0 && byteSize >= 0 && byteOffset <= probed.byteSize - byteSize,
        () -> "it used %s bytes from %s of %s".formatted(byteSize, byteOffset, probed));
    return probed.real;
  }

  static Region unwrap(Region region) {
    boolean legal = region.rank() <= 8 && region.runBytes() > 0;
    long span = region.runBytes();
    for (int axis = 0; axis < region.rank(); axis++) {
      legal &= region.extent(axis) >= 2 && region.byteStride(axis) >= region.runBytes();
      span += (region.extent(axis) - 1) * region.byteStride(axis);
    }
    ((ProbeMemory) region.memory()).ledger.require(legal, () -> "it made a region of " + region);
    return region.withMemory(unwrap(region.memory(), region.byteOffset(), span));
  }

  static boolean isPinned(Memory memory) {
    return ((ProbeMemory) memory).isPinned;
  }

  long byteSize() {
    return byteSize;
  }

  @Override
  public Optional<MemorySegment> segment() {
    return real.segment();
  }

  @Override
  public List<Object> nativeHandles() {
    return real.nativeHandles();
  }

  @Override
  public void close() {
    ledger.count(Call.FREE);
    ledger.closed(this);
    real.close();
  }

  @Override
  public String toString() {
    return (isPinned ? "pinned" : "device") + " memory of " + byteSize + " bytes";
  }
}
