package dev.ferry.interchange;

import com.google.common.math.LongMath;
import com.google.common.primitives.ImmutableLongArray;
import dev.ferry.DataType;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import java.nio.ByteOrder;

/** How the elements of one array lie in a file. */
record Encoding(DataType<?> type, ByteOrder order, Layout layout, ImmutableLongArray extents) {
  static final int MAX_RANK = 8;

  /** Returns how Ferry writes {@code array} in {@code layout}. */
  static Encoding of(NdArray<?> array, Layout layout) {
    return new Encoding(
        array.type(), ByteOrder.LITTLE_ENDIAN, layout, ImmutableLongArray.copyOf(array.extents()));
  }

  /** Returns what a header says, if Ferry can have such an array. */
  static Encoding checked(
      DataType<?> type, ByteOrder order, Layout layout, ImmutableLongArray extents)
      throws BadFileException {
    if (extents.length() > MAX_RANK) {
      throw new BadFileException(
          "the array has %s axes, and Ferry's have at most %s. Reshape it before saving."
              .formatted(extents.length(), MAX_RANK));
    }
    long bytes = type.byteSize();
    for (long extent : extents.toArray()) {
      if (extent < 0) {
        throw new BadFileException("the shape " + extents + " has a negative extent");
      }
      bytes = LongMath.saturatedMultiply(bytes, Math.max(extent, 1));
    }
    if (bytes == Long.MAX_VALUE) {
      throw new BadFileException("the shape " + extents + " is too large for any array");
    }
    return new Encoding(type, order, layout, extents);
  }

  long byteSize() {
    return extents.stream().reduce(type.byteSize(), (bytes, extent) -> bytes * extent);
  }

  boolean describes(NdArray<?> array) {
    return type == array.type() && extents.equals(ImmutableLongArray.copyOf(array.extents()));
  }

  /** Returns the complaint about a file that has {@code actual} bytes for these elements. */
  BadFileException wrongSize(long actual) {
    return new BadFileException(
        "the header says %s, which takes %s bytes, but there are %s. %s"
            .formatted(
                this,
                byteSize(),
                actual,
                actual < byteSize()
                    ? "The file is truncated, or the header is wrong."
                    : "The header is wrong, or something was appended."));
  }

  @Override
  public String toString() {
    return type + " " + extents;
  }
}
