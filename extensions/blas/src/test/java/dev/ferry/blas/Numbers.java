package dev.ferry.blas;

import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;

/** The arithmetic of the four types, written out apart from the module's own. */
final class Numbers {
  private Numbers() {}

  /** A real type drops the imaginary part. */
  static <T> T of(DataType<T> type, double re, double im) {
    Object value =
        switch (type.name()) {
          case "FLOAT32" -> Float.valueOf((float) re);
          case "FLOAT64" -> Double.valueOf(re);
          case "COMPLEX64" -> new ComplexFloat((float) re, (float) im);
          default -> new ComplexDouble(re, im);
        };
    return type.javaType().cast(value);
  }

  static double re(Object x) {
    return switch (x) {
      case ComplexFloat z -> z.re();
      case ComplexDouble z -> z.re();
      default -> ((Number) x).doubleValue();
    };
  }

  static double im(Object x) {
    return switch (x) {
      case ComplexFloat z -> z.im();
      case ComplexDouble z -> z.im();
      default -> 0;
    };
  }

  static boolean isZero(Object x) {
    return re(x) == 0 && im(x) == 0;
  }

  /** A float's sum or product is the same when it is rounded to a double first. */
  static <T> T plus(DataType<T> type, T x, T y) {
    return of(type, re(x) + re(y), im(x) + im(y));
  }

  static <T> T times(DataType<T> type, T x, T y) {
    if (x instanceof Number) {
      return of(type, re(x) * re(y), 0);
    }
    return plus(
        type, of(type, re(x) * re(y), re(x) * im(y)), of(type, -(im(x) * im(y)), im(x) * re(y)));
  }

  static <T> T apply(DataType<T> type, Op op, T x) {
    return op == Op.NONE ? x : of(type, re(x), -im(x));
  }
}
