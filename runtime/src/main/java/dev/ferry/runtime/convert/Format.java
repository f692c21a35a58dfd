package dev.ferry.runtime.convert;

import static java.util.Objects.requireNonNull;

import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import java.util.Map;

/**
 * How the values of one data type are cast (LAMBDA-7). Each has a class of its own, so that the
 * compiler can turn any pair of them into a kernel. The host calls the same code.
 *
 * @param <T> the Java type of one element
 */
abstract class Format<T> {
  private static final Map<DataType<?>, Format<?>> FORMATS =
      Map.ofEntries(
          Map.entry(DataType.INT8, new Int8()),
          Map.entry(DataType.UINT8, new Unsigned8()),
          Map.entry(DataType.INT16, new Int16()),
          Map.entry(DataType.INT32, new Int32()),
          Map.entry(DataType.INT64, new Int64()),
          Map.entry(DataType.UINT16, new Unsigned16()),
          Map.entry(DataType.UINT32, new Unsigned32()),
          Map.entry(DataType.UINT64, new Unsigned64()),
          Map.entry(DataType.BOOL, new Bool()),
          Map.entry(DataType.FLOAT16, new Float16()),
          Map.entry(DataType.BFLOAT16, new BrainFloat16()),
          Map.entry(DataType.FLOAT32, new Float32()),
          Map.entry(DataType.FLOAT64, new Float64()),
          Map.entry(DataType.COMPLEX64, new Complex64()),
          Map.entry(DataType.COMPLEX128, new Complex128()));

  @SuppressWarnings("unchecked") // Each entry pairs a type with its own format.
  static <T> Format<T> of(DataType<T> type) {
    return (Format<T>) requireNonNull(FORMATS.get(type));
  }

  /** Returns one of this format's values in another. */
  abstract <U> U cast(T value, Format<U> target);

  abstract T ofLong(long value);

  /** Does what {@link #ofLong} does for an unsigned value of 2^63 or more. */
  T ofHuge(long bits) {
    return ofLong(bits);
  }

  /** Halves a huge value and keeps its last bit, so that it still rounds as it would have. */
  private static long halved(long bits) {
    return (bits >>> 1) | (bits & 1);
  }

  abstract T ofFloat(float value);

  abstract T ofDouble(double value);

  /** Only a complex format is asked for this. */
  T ofComplex(double re, double im) {
    throw new UnsupportedOperationException();
  }

  /** As in Java, a floating value becomes an {@code int} on its way to a narrower integer. */
  private abstract static class Narrow<T> extends Format<T> {
    @Override
    final T ofFloat(float value) {
      return ofLong((int) value);
    }

    @Override
    final T ofDouble(double value) {
      return ofLong((int) value);
    }
  }

  private static class Int8 extends Narrow<Byte> {
    @Override
    <U> U cast(Byte value, Format<U> target) {
      return target.ofLong(value);
    }

    @Override
    final Byte ofLong(long value) {
      return (byte) value;
    }
  }

  private static final class Unsigned8 extends Int8 {
    @Override
    <U> U cast(Byte value, Format<U> target) {
      return target.ofLong(value & 0xff);
    }
  }

  private static class Int16 extends Narrow<Short> {
    @Override
    <U> U cast(Short value, Format<U> target) {
      return target.ofLong(value);
    }

    @Override
    final Short ofLong(long value) {
      return (short) value;
    }
  }

  private static final class Unsigned16 extends Int16 {
    @Override
    <U> U cast(Short value, Format<U> target) {
      return target.ofLong(value & 0xffff);
    }
  }

  private static final class Int32 extends Narrow<Integer> {
    @Override
    <U> U cast(Integer value, Format<U> target) {
      return target.ofLong(value);
    }

    @Override
    Integer ofLong(long value) {
      return (int) value;
    }
  }

  /** A floating value becomes a {@code long} on its way, which has room for all of these. */
  private static final class Unsigned32 extends Format<Integer> {
    @Override
    <U> U cast(Integer value, Format<U> target) {
      return target.ofLong(value & 0xffffffffL);
    }

    @Override
    Integer ofLong(long value) {
      return (int) value;
    }

    @Override
    Integer ofFloat(float value) {
      return (int) (long) value;
    }

    @Override
    Integer ofDouble(double value) {
      return (int) (long) value;
    }
  }

  private static final class Int64 extends Format<Long> {
    @Override
    <U> U cast(Long value, Format<U> target) {
      return target.ofLong(value);
    }

    @Override
    Long ofLong(long value) {
      return value;
    }

    @Override
    Long ofFloat(float value) {
      return (long) value;
    }

    @Override
    Long ofDouble(double value) {
      return (long) value;
    }
  }

  /** A floating value stops at the largest one, and a negative one wraps as a {@code long}. */
  private static final class Unsigned64 extends Format<Long> {
    @Override
    <U> U cast(Long value, Format<U> target) {
      return value < 0 ? target.ofHuge(value) : target.ofLong(value);
    }

    @Override
    Long ofLong(long value) {
      return value;
    }

    @Override
    Long ofFloat(float value) {
      return value >= 0x1p63f ? (long) (value - 0x1p63f) | Long.MIN_VALUE : (long) value;
    }

    @Override
    Long ofDouble(double value) {
      return value >= 0x1p63 ? (long) (value - 0x1p63) | Long.MIN_VALUE : (long) value;
    }
  }

  private static final class Bool extends Format<Boolean> {
    @Override
    <U> U cast(Boolean value, Format<U> target) {
      return target.ofLong(value ? 1 : 0);
    }

    @Override
    Boolean ofLong(long value) {
      return value != 0;
    }

    /** It goes by the bits, because some devices compare a denormal as zero. */
    @Override
    Boolean ofFloat(float value) {
      return Float.floatToRawIntBits(value) << 1 != 0;
    }

    @Override
    Boolean ofDouble(double value) {
      return value != 0;
    }
  }

  /**
   * A wider value first becomes a float whose last bit is set if any was lost. Rounding that gives
   * what rounding the value itself would.
   */
  private abstract static class Half extends Format<Short> {
    @Override
    final Short ofLong(long value) {
      float odd = roundedToOdd(Math.abs(value));
      return ofFloat(value < 0 ? -odd : odd);
    }

    @Override
    final Short ofHuge(long bits) {
      return ofFloat(roundedToOdd(bits));
    }

    private static float roundedToOdd(long magnitude) {
      int dropped = Math.max(0, Long.SIZE - Float.PRECISION - Long.numberOfLeadingZeros(magnitude));
      long kept = magnitude >>> dropped;
      kept |= kept << dropped == magnitude ? 0 : 1;
      return (float) kept * (float) (1L << dropped);
    }

    @Override
    final Short ofDouble(double value) {
      float nearest = (float) value;
      int bits = Float.floatToRawIntBits(nearest);
      int towardsZero = Math.abs(nearest) > Math.abs(value) ? bits - 1 : bits;
      return ofFloat(Float.intBitsToFloat(nearest == value ? bits : towardsZero | 1));
    }
  }

  private static final class Float16 extends Half {
    @Override
    <U> U cast(Short value, Format<U> target) {
      return target.ofFloat(Float.float16ToFloat(value));
    }

    @Override
    Short ofFloat(float value) {
      return Float.floatToFloat16(value);
    }
  }

  private static final class BrainFloat16 extends Half {
    @Override
    <U> U cast(Short value, Format<U> target) {
      return target.ofFloat(Float.intBitsToFloat(value << 16));
    }

    @Override
    Short ofFloat(float value) {
      int bits = Float.floatToIntBits(value);
      return (short) ((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
    }
  }

  private static final class Float32 extends Format<Float> {
    @Override
    <U> U cast(Float value, Format<U> target) {
      return target.ofFloat(value);
    }

    @Override
    Float ofLong(long value) {
      return (float) value;
    }

    @Override
    Float ofHuge(long bits) {
      return (float) halved(bits) * 2;
    }

    @Override
    Float ofFloat(float value) {
      return value;
    }

    @Override
    Float ofDouble(double value) {
      return (float) value;
    }
  }

  private static final class Float64 extends Format<Double> {
    @Override
    <U> U cast(Double value, Format<U> target) {
      return target.ofDouble(value);
    }

    @Override
    Double ofLong(long value) {
      return (double) value;
    }

    @Override
    Double ofHuge(long bits) {
      return (double) halved(bits) * 2;
    }

    @Override
    Double ofFloat(float value) {
      return (double) value;
    }

    @Override
    Double ofDouble(double value) {
      return value;
    }
  }

  private static final class Complex64 extends Format<ComplexFloat> {
    @Override
    <U> U cast(ComplexFloat value, Format<U> target) {
      return target.ofComplex(value.re(), value.im());
    }

    @Override
    ComplexFloat ofLong(long value) {
      return ofFloat((float) value);
    }

    @Override
    ComplexFloat ofHuge(long bits) {
      return ofFloat((float) halved(bits) * 2);
    }

    @Override
    ComplexFloat ofFloat(float value) {
      return new ComplexFloat(value, 0);
    }

    @Override
    ComplexFloat ofDouble(double value) {
      return ofFloat((float) value);
    }

    @Override
    ComplexFloat ofComplex(double re, double im) {
      return new ComplexFloat((float) re, (float) im);
    }
  }

  private static final class Complex128 extends Format<ComplexDouble> {
    @Override
    <U> U cast(ComplexDouble value, Format<U> target) {
      return target.ofComplex(value.re(), value.im());
    }

    @Override
    ComplexDouble ofLong(long value) {
      return ofDouble((double) value);
    }

    @Override
    ComplexDouble ofHuge(long bits) {
      return ofDouble((double) halved(bits) * 2);
    }

    @Override
    ComplexDouble ofFloat(float value) {
      return ofDouble(value);
    }

    @Override
    ComplexDouble ofDouble(double value) {
      return new ComplexDouble(value, 0);
    }

    @Override
    ComplexDouble ofComplex(double re, double im) {
      return new ComplexDouble(re, im);
    }
  }
}
