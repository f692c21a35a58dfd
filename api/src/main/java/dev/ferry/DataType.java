package dev.ferry;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * The type of an array's elements. They are stored in native byte order. No method waits.
 *
 * @param <T> the Java type of one element
 */
public final class DataType<T> {
  /** A signed 8-bit integer. */
  public static final DataType<Byte> INT8 = new DataType<>("INT8", Byte.class, 1);

  /** An unsigned 8-bit integer, as raw bits. */
  public static final DataType<Byte> UINT8 = new DataType<>("UINT8", Byte.class, 1);

  /** A signed 16-bit integer. */
  public static final DataType<Short> INT16 = new DataType<>("INT16", Short.class, 2);

  /** An unsigned 16-bit integer, as raw bits: see {@link Short#toUnsignedInt}. */
  public static final DataType<Short> UINT16 = new DataType<>("UINT16", Short.class, 2);

  /** A signed 32-bit integer. */
  public static final DataType<Integer> INT32 = new DataType<>("INT32", Integer.class, 4);

  /** An unsigned 32-bit integer, as raw bits: see {@link Integer#toUnsignedLong}. */
  public static final DataType<Integer> UINT32 = new DataType<>("UINT32", Integer.class, 4);

  /** A signed 64-bit integer. */
  public static final DataType<Long> INT64 = new DataType<>("INT64", Long.class, 8);

  /** An unsigned 64-bit integer, as raw bits: see {@link Long#toUnsignedString(long)}. */
  public static final DataType<Long> UINT64 = new DataType<>("UINT64", Long.class, 8);

  /** An IEEE half-precision number, as raw bits: see {@link Float#floatToFloat16}. */
  public static final DataType<Short> FLOAT16 = new DataType<>("FLOAT16", Short.class, 2);

  /** The upper half of a {@code float}, as raw bits. */
  public static final DataType<Short> BFLOAT16 = new DataType<>("BFLOAT16", Short.class, 2);

  /** An IEEE single-precision number. */
  public static final DataType<Float> FLOAT32 = new DataType<>("FLOAT32", Float.class, 4);

  /** An IEEE double-precision number. */
  public static final DataType<Double> FLOAT64 = new DataType<>("FLOAT64", Double.class, 8);

  /** Two {@code float}s, the real part first. */
  public static final DataType<ComplexFloat> COMPLEX64 =
      new DataType<>("COMPLEX64", ComplexFloat.class, 8);

  /** Two {@code double}s, the real part first. */
  public static final DataType<ComplexDouble> COMPLEX128 =
      new DataType<>("COMPLEX128", ComplexDouble.class, 16);

  /** One byte, which is written as 0 or 1. Any byte but 0 reads as true. */
  public static final DataType<Boolean> BOOL = new DataType<>("BOOL", Boolean.class, 1);

  private final String name;
  private final Class<T> javaType;
  private final int byteSize;

  private DataType(String name, Class<T> javaType, int byteSize) {
    this.name = name;
    this.javaType = javaType;
    this.byteSize = byteSize;
  }

  /** Returns every type. Later releases may add to the list. */
  public static List<DataType<?>> values() {
    return List.of(
        INT8,
        UINT8,
        INT16,
        INT32,
        INT64,
        FLOAT16,
        BFLOAT16,
        FLOAT32,
        FLOAT64,
        COMPLEX64,
        COMPLEX128,
        UINT16,
        UINT32,
        UINT64,
        BOOL);
  }

  /** Returns the constant's name, such as {@code FLOAT32}. */
  public String name() {
    return name;
  }

  /** Returns the class of one element. */
  public Class<T> javaType() {
    return javaType;
  }

  /** Returns the size of one element. */
  public int byteSize() {
    return byteSize;
  }

  /**
   * Reads the element that starts at {@code byteOffset}, at any alignment.
   *
   * @throws IndexOutOfBoundsException if the element does not lie inside {@code segment}
   */
  public T read(MemorySegment segment, long byteOffset) {
    return javaType.cast(decode(segment, byteOffset));
  }

  private Object decode(MemorySegment segment, long at) {
    if (javaType == Double.class) {
      return segment.get(JAVA_DOUBLE_UNALIGNED, at);
    } else if (javaType == Float.class) {
      return segment.get(JAVA_FLOAT_UNALIGNED, at);
    } else if (javaType == Integer.class) {
      return segment.get(JAVA_INT_UNALIGNED, at);
    } else if (javaType == Long.class) {
      return segment.get(JAVA_LONG_UNALIGNED, at);
    } else if (javaType == Short.class) {
      return segment.get(JAVA_SHORT_UNALIGNED, at);
    } else if (javaType == Byte.class) {
      return segment.get(JAVA_BYTE, at);
    } else if (javaType == Boolean.class) {
      return segment.get(JAVA_BYTE, at) != 0;
    } else if (javaType == ComplexFloat.class) {
      return new ComplexFloat(
          segment.get(JAVA_FLOAT_UNALIGNED, at), segment.get(JAVA_FLOAT_UNALIGNED, at + 4));
    }
    return new ComplexDouble(
        segment.get(JAVA_DOUBLE_UNALIGNED, at), segment.get(JAVA_DOUBLE_UNALIGNED, at + 8));
  }

  /**
   * Writes the exact bits of {@code value} at {@code byteOffset}, at any alignment.
   *
   * @throws IndexOutOfBoundsException if the element does not lie inside {@code segment}
   * @throws IllegalArgumentException if {@code segment} is read-only
   */
  public void write(MemorySegment segment, long byteOffset, T value) {
    MemorySegment element = segment.asSlice(byteOffset, byteSize);
    switch (value) {
      case Double v when javaType == Double.class -> element.set(JAVA_DOUBLE_UNALIGNED, 0, v);
      case Float v when javaType == Float.class -> element.set(JAVA_FLOAT_UNALIGNED, 0, v);
      case Integer v when javaType == Integer.class -> element.set(JAVA_INT_UNALIGNED, 0, v);
      case Long v when javaType == Long.class -> element.set(JAVA_LONG_UNALIGNED, 0, v);
      case Short v when javaType == Short.class -> element.set(JAVA_SHORT_UNALIGNED, 0, v);
      case Byte v when javaType == Byte.class -> element.set(JAVA_BYTE, 0, v);
      case Boolean v when javaType == Boolean.class ->
          element.set(JAVA_BYTE, 0, (byte) (v ? 1 : 0));
      case ComplexFloat v when javaType == ComplexFloat.class -> {
        element.set(JAVA_FLOAT_UNALIGNED, 0, v.re());
        element.set(JAVA_FLOAT_UNALIGNED, 4, v.im());
      }
      case ComplexDouble v when javaType == ComplexDouble.class -> {
        element.set(JAVA_DOUBLE_UNALIGNED, 0, v.re());
        element.set(JAVA_DOUBLE_UNALIGNED, 8, v.im());
      }
      default ->
          throw new IllegalArgumentException(
              "%s holds %s values, but %s is a %s"
                  .formatted(
                      name, javaType.getSimpleName(), value, value.getClass().getSimpleName()));
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
