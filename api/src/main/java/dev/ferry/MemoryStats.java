package dev.ferry;

import java.util.OptionalLong;

/**
 * A device's memory figures at one moment. Ferry's own staging buffers are not counted. No method
 * waits.
 */
public interface MemoryStats {
  /**
   * Returns the sum of the open device arrays' sizes, to which the limit applies ({@link
   * dev.ferry.spec.Rules#MEM_1 MEM-1}).
   */
  long usedBytes();

  /** Returns the device memory held for arrays, open or cached. */
  long reservedBytes();

  /** Returns the highest {@link #usedBytes()} since the device was opened. */
  long peakBytes();

  /** Returns the sum of the open pinned arrays' sizes. */
  long pinnedUsedBytes();

  /** Returns the pinned memory held for arrays, open or cached. */
  long pinnedReservedBytes();

  /** Returns the memory that the driver says is free, if it says. */
  OptionalLong freeBytes();
}
