package dev.ferry.spi;

import java.util.Arrays;

/**
 * Runs of bytes at regular distances in one {@link Memory}. For each index within the extents, a
 * run of {@link #runBytes()} starts at {@link #byteOffset()} plus the sum of each index times its
 * {@link #byteStride}. At rank 0 there is one run.
 *
 * <p>In Ferry's regions the rank is at most 8, each extent is at least 2, strides are positive, and
 * runs never overlap.
 */
public final class Region {
  private final Memory memory;
  private final long byteOffset;
  private final long runBytes;
  private final long[] extents;
  private final long[] byteStrides;

  /**
   * A region with one extent and one stride for each axis.
   *
   * @throws IllegalArgumentException if the two arrays differ in length
   */
  public Region(Memory memory, long byteOffset, long runBytes, long[] extents, long[] byteStrides) {
    if (extents.length != byteStrides.length) {
      throw new IllegalArgumentException(
          extents.length + " extents do not match " + byteStrides.length + " strides");
    }
    this.memory = memory;
    this.byteOffset = byteOffset;
    this.runBytes = runBytes;
    this.extents = extents.clone();
    this.byteStrides = byteStrides.clone();
  }

  /** Returns the same bytes of another memory, for a driver that wraps another driver. */
  public Region withMemory(Memory memory) {
    return new Region(memory, byteOffset, runBytes, extents, byteStrides);
  }

  /** Returns the allocation. */
  public Memory memory() {
    return memory;
  }

  /** Returns where the first run starts. */
  public long byteOffset() {
    return byteOffset;
  }

  /** Returns the size of each run. */
  public long runBytes() {
    return runBytes;
  }

  /** Returns the number of axes. */
  public int rank() {
    return extents.length;
  }

  /** Returns the number of runs along {@code axis}. */
  public long extent(int axis) {
    return extents[axis];
  }

  /** Returns the distance between the starts of neighbouring runs along {@code axis}. */
  public long byteStride(int axis) {
    return byteStrides[axis];
  }

  /** Returns the number of bytes in all the runs. */
  public long byteSize() {
    long bytes = runBytes;
    for (long extent : extents) {
      bytes *= extent;
    }
    return bytes;
  }

  /** Returns the largest of 1, 2, 4, 8 and 16 that divides the offset, run size and strides. */
  public int alignment() {
    long bits = 16 | byteOffset | runBytes;
    for (long stride : byteStrides) {
      bits |= stride;
    }
    return (int) Long.lowestOneBit(bits);
  }

  @Override
  public String toString() {
    return "runs of %s bytes from %s, extents %s, strides %s"
        .formatted(runBytes, byteOffset, Arrays.toString(extents), Arrays.toString(byteStrides));
  }
}
