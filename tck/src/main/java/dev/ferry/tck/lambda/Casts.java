package dev.ferry.tck.lambda;

import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;

/** What {@code convert} makes of one element (LAMBDA-7), worked out from its exact value. */
public final class Casts {
  private Casts() {}

  /** Returns whether {@code convert} takes the pair. */
  public static boolean exists(DataType<?> from, DataType<?> to) {
    return !isComplex(from) || isComplex(to);
  }

  private static boolean isComplex(DataType<?> type) {
    return type.name().startsWith("COMPLEX");
  }

  /** Returns the element of {@code to} that {@code value} becomes. */
  public static <T> T of(DataType<?> from, Object value, DataType<T> to) {
    Number re = realPart(from, value);
    double im =
        switch (value) {
          case ComplexFloat z -> z.im();
          case ComplexDouble z -> z.im();
          default -> 0;
        };
    Object cast =
        switch (to.name()) {
          case "INT8", "UINT8" -> (byte) re.intValue();
          case "INT16", "UINT16" -> (short) re.intValue();
          case "INT32" -> re.intValue();
          case "INT64" -> re.longValue();
          case "UINT32" -> (int) re.longValue();
          case "UINT64" -> re instanceof Double real && real > 0 ? unsigned(real) : re.longValue();
          case "BOOL" -> re.doubleValue() != 0;
          case "FLOAT16" -> Float.floatToFloat16(rounded(re, 11, -14));
          case "BFLOAT16" -> (short) (Float.floatToIntBits(rounded(re, 8, -126)) >> 16);
          case "FLOAT32" -> re.floatValue();
          case "FLOAT64" -> re.doubleValue();
          case "COMPLEX64" -> new ComplexFloat(re.floatValue(), (float) im);
          case "COMPLEX128" -> new ComplexDouble(re.doubleValue(), im);
          default -> throw new IllegalArgumentException("No cast is defined to " + to);
        };
    return to.javaType().cast(cast);
  }

  private static long unsigned(double positive) {
    return positive >= 0x1p64 ? -1 : new BigDecimal(positive).longValue();
  }

  /** Returns an element in a form in which all NaNs are equal, those of 16 bits too. */
  public static Object comparable(DataType<?> type, Object value) {
    return isComplex(type) ? value : realPart(type, value);
  }

  /** Returns a BigInteger or a Double, whose {@code Number} methods are Java's casts. */
  private static Number realPart(DataType<?> type, Object value) {
    return switch (value) {
      case ComplexFloat z -> (double) z.re();
      case ComplexDouble z -> z.re();
      case Float real -> (double) real;
      case Double real -> real;
      case Boolean flag -> flag ? BigInteger.ONE : BigInteger.ZERO;
      case Short bits when type == DataType.FLOAT16 -> (double) Float.float16ToFloat(bits);
      case Short bits when type == DataType.BFLOAT16 -> (double) Float.intBitsToFloat(bits << 16);
      default -> {
        BigInteger signed = BigInteger.valueOf(((Number) value).longValue());
        yield type.name().startsWith("UINT")
            ? signed.mod(BigInteger.ONE.shiftLeft(8 * type.byteSize()))
            : signed;
      }
    };
  }

  /** Rounds once, to nearest even, to a format with {@code precision} bits of significand. */
  private static float rounded(Number exact, int precision, int minExponent) {
    double value = exact instanceof BigInteger whole ? withStickyBit(whole) : exact.doubleValue();
    int unit = Math.max(Math.getExponent(value), minExponent) - (precision - 1);
    return (float) Math.scalb(Math.rint(Math.scalb(value, -unit)), unit);
  }

  /** Keeps 40 bits, the last of which says whether any were lost, so no tie comes or goes. */
  private static double withStickyBit(BigInteger whole) {
    int dropped = Math.max(0, whole.abs().bitLength() - 40);
    long kept = whole.abs().shiftRight(dropped).longValueExact();
    kept |= dropped > 0 && whole.getLowestSetBit() < dropped ? 1 : 0;
    return Math.scalb((double) (whole.signum() * kept), dropped);
  }
}
