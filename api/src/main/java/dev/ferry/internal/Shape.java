package dev.ferry.internal;

import static java.util.Objects.requireNonNull;

import dev.ferry.Layout;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * Where a view's elements lie in its storage. It is immutable, and trusts the checks in {@link
 * View}, apart from those on new extents.
 */
public final class Shape {
  /** The highest rank (ARRAY-1). */
  public static final int MAX_RANK = 8;

  private static final long[] UNIT_STRIDE = {1};

  private final int elementBytes;
  private final long byteOffset;
  private final long[] extents;
  private final long[] strides;
  private final long length;
  private final long spanBytes;
  private final boolean rowMajor;
  private final boolean columnMajor;

  private Shape(int elementBytes, long byteOffset, long[] extents, long[] strides) {
    this.elementBytes = elementBytes;
    this.byteOffset = byteOffset;
    this.extents = extents;
    this.strides = strides;
    long count = 1;
    long last = 0;
    boolean columns = true;
    for (int axis = 0; axis < extents.length; axis++) {
      columns &= extents[axis] == 1 || strides[axis] == count;
      count *= extents[axis];
      last += (extents[axis] - 1) * strides[axis];
    }
    boolean rows = true;
    long inner = 1;
    for (int axis = extents.length - 1; axis >= 0; axis--) {
      rows &= extents[axis] == 1 || strides[axis] == inner;
      inner *= extents[axis];
    }
    length = count;
    spanBytes = count == 0 ? 0 : (last + 1) * elementBytes;
    rowMajor = rows || count == 0;
    columnMajor = columns || count == 0;
  }

  /** Returns a contiguous shape, after checking the caller's extents (ARRAY-1, ARRAY-2). */
  public static Shape dense(int elementBytes, long byteOffset, Layout layout, long[] callers) {
    requireNonNull(layout, "layout");
    long[] extents = callers.clone();
    if (extents.length > MAX_RANK) {
      throw new IllegalArgumentException(
          "Rank %s is above the highest, %s".formatted(extents.length, MAX_RANK));
    }
    long[] strides = new long[extents.length];
    long bytes = elementBytes;
    long stride = 1;
    for (int k = 0; k < extents.length; k++) {
      int axis = layout == Layout.ROW_MAJOR ? extents.length - 1 - k : k;
      long factor = Math.max(1, extents[axis]);
      if (extents[axis] < 0) {
        throw new IllegalArgumentException("An extent is negative in " + Arrays.toString(extents));
      }
      if (!fits(bytes, factor)) {
        throw new IllegalArgumentException(
            "Extents %s of %s-byte elements are more bytes than a long can count"
                .formatted(Arrays.toString(extents), elementBytes));
      }
      strides[axis] = stride;
      stride *= factor;
      bytes *= factor;
    }
    return new Shape(elementBytes, byteOffset, extents, strides);
  }

  /** Returns a shape at byte 0 with the caller's strides, if a view could have them (ADOPT-1). */
  public static Shape strided(int elementBytes, long[] extents, long[] callers) {
    Shape dense = dense(elementBytes, 0, Layout.ROW_MAJOR, extents);
    long[] strides = callers.clone();
    if (strides.length != dense.rank()) {
      throw new IllegalArgumentException(
          "Extents %s need %s strides, but were given %s"
              .formatted(Arrays.toString(dense.extents), dense.rank(), Arrays.toString(strides)));
    }
    if (dense.length == 0) {
      return dense;
    }
    long span = 1;
    for (int axis : axesByStride(strides)) {
      long steps = dense.extent(axis) - 1;
      if (steps == 0) {
        strides[axis] = 1;
      } else if (strides[axis] < span) {
        throw unusable(dense, callers, axis, whyNot(strides[axis]));
      } else if (strides[axis] > (Long.MAX_VALUE / elementBytes - span) / steps) {
        throw unusable(dense, callers, axis, "reaches more bytes than a long can count");
      }
      span += steps * strides[axis];
    }
    return new Shape(elementBytes, 0, dense.extents, strides);
  }

  private static Iterable<Integer> axesByStride(long[] strides) {
    return IntStream.range(0, strides.length)
        .boxed()
        .sorted(Comparator.comparingLong(axis -> strides[axis]))
        .toList();
  }

  private static String whyNot(long stride) {
    if (stride < 0) {
      return "runs backwards";
    }
    return stride == 0 ? "repeats its elements" : "overlaps or interleaves with another";
  }

  private static IllegalArgumentException unusable(
      Shape dense, long[] strides, int axis, String reason) {
    return new IllegalArgumentException(
        "No array has extents %s with strides %s, because axis %s %s. Make a contiguous copy first"
            .formatted(Arrays.toString(dense.extents), Arrays.toString(strides), axis, reason));
  }

  /** Returns a contiguous shape of rank 1. */
  public static Shape line(int elementBytes, long byteOffset, long length) {
    return new Shape(elementBytes, byteOffset, new long[] {length}, UNIT_STRIDE);
  }

  private static boolean fits(long a, long b) {
    return Math.multiplyHigh(a, b) == 0 && a * b >= 0;
  }

  /** Returns the size of one element. */
  public int elementBytes() {
    return elementBytes;
  }

  /** Returns where the first element starts. */
  public long byteOffset() {
    return byteOffset;
  }

  /** Returns the size of the range that encloses the elements. */
  public long spanBytes() {
    return spanBytes;
  }

  /** Returns the end of the range that encloses the elements. */
  public long byteEnd() {
    return byteOffset + spanBytes;
  }

  /** Returns the number of axes. */
  public int rank() {
    return extents.length;
  }

  /** Returns a copy of the extents. */
  public long[] extents() {
    return extents.clone();
  }

  /** Returns the number of elements along {@code axis}. */
  public long extent(int axis) {
    return extents[axis];
  }

  /** Returns the distance in elements between neighbours along {@code axis}. */
  public long stride(int axis) {
    return strides[axis];
  }

  /** Returns the number of elements. */
  public long length() {
    return length;
  }

  /** Returns the size of the elements together. */
  public long byteSize() {
    return length * elementBytes;
  }

  /** Returns whether the elements lie without gaps in {@code layout}'s order. */
  public boolean isContiguous(Layout layout) {
    return requireNonNull(layout, "layout") == Layout.ROW_MAJOR ? rowMajor : columnMajor;
  }

  /** Returns whether the shape is contiguous in either layout. */
  public boolean isContiguous() {
    return rowMajor || columnMajor;
  }

  /** Returns the layout for a copy of this shape (ARRAY-5). */
  public Layout layout() {
    return columnMajor && !rowMajor ? Layout.COLUMN_MAJOR : Layout.ROW_MAJOR;
  }

  /** Returns whether both shapes are contiguous in the same layout. */
  public boolean sharesLayoutWith(Shape other) {
    return (rowMajor && other.rowMajor) || (columnMajor && other.columnMajor);
  }

  /** Returns whether both shapes have the same extents. */
  public boolean hasExtentsOf(Shape other) {
    return extents.length == other.extents.length
        && length == other.length
        && (extents.length == 1 || Arrays.equals(extents, other.extents));
  }

  /** Returns whether the enclosing ranges share a byte, given that the storage is the same. */
  public boolean overlaps(Shape other) {
    return Math.max(byteOffset, other.byteOffset) < Math.min(byteEnd(), other.byteEnd());
  }

  /** Returns the same shape starting at another byte. */
  public Shape at(long byteOffset) {
    return new Shape(elementBytes, byteOffset, extents, strides);
  }

  /** Returns where the element starts that is at {@code position} in row-major order. */
  long byteOffsetOf(long position) {
    long element = 0;
    long rest = position;
    for (int axis = extents.length - 1; axis >= 0; axis--) {
      element += rest % extents[axis] * strides[axis];
      rest /= extents[axis];
    }
    return byteOffset + element * elementBytes;
  }

  Shape slice(int axis, long from, long to, long step) {
    long[] newExtents = extents.clone();
    long[] newStrides = strides.clone();
    newExtents[axis] = Math.ceilDiv(to - from, step);
    // A step so large that this overflows leaves at most one element, whose stride is never used.
    if (fits(strides[axis] * elementBytes, step)) {
      newStrides[axis] *= step;
    }
    long start = from < extents[axis] ? offsetAlong(axis, from) : byteOffset;
    return new Shape(elementBytes, start, newExtents, newStrides);
  }

  Shape select(int axis, long index) {
    int[] kept = new int[extents.length - 1];
    Arrays.setAll(kept, k -> k < axis ? k : k + 1);
    return pick(offsetAlong(axis, index), kept);
  }

  Shape permute(int[] axes) {
    return pick(byteOffset, axes);
  }

  /** A part of an empty view stays where that is, and so within its storage and any mapping. */
  private long offsetAlong(int axis, long index) {
    return length == 0 ? byteOffset : byteOffset + index * strides[axis] * elementBytes;
  }

  private Shape pick(long start, int[] axes) {
    long[] newExtents = new long[axes.length];
    long[] newStrides = new long[axes.length];
    for (int k = 0; k < axes.length; k++) {
      newExtents[k] = extents[axes[k]];
      newStrides[k] = strides[axes[k]];
    }
    return new Shape(elementBytes, start, newExtents, newStrides);
  }

  @Override
  public String toString() {
    return "extents " + Arrays.toString(extents) + ", strides " + Arrays.toString(strides);
  }
}
