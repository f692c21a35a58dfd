package dev.ferry.mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.util.Objects.requireNonNull;

import dev.ferry.DataType;
import java.lang.foreign.MemorySegment;

/** A reduction of one type, element by element on the host. */
final class Fold {
  private enum Kind {
    SIGNED,
    UNSIGNED,
    BOOL,
    FLOAT16,
    BFLOAT16,
    FLOAT32,
    FLOAT64
  }

  private final Reduction reduction;
  private final Kind kind;
  private final int width;

  /** Throws if {@code reduction} means nothing for {@code type}. */
  Fold(DataType<?> type, Reduction reduction) {
    this.reduction = requireNonNull(reduction, "reduction");
    boolean isComplex = type == DataType.COMPLEX64 || type == DataType.COMPLEX128;
    if (reduction == Reduction.SUM ? type == DataType.BOOL : isComplex) {
      throw new IllegalArgumentException(
          "There is no %s of %s. Use %s"
              .formatted(reduction, type, isComplex ? "SUM" : "MIN for 'and', or MAX for 'or'"));
    }
    kind =
        switch (type.name()) {
          case "INT8", "INT16", "INT32", "INT64" -> Kind.SIGNED;
          case "UINT8", "UINT16", "UINT32", "UINT64" -> Kind.UNSIGNED;
          case "COMPLEX64" -> Kind.FLOAT32;
          case "COMPLEX128" -> Kind.FLOAT64;
          default -> Kind.valueOf(type.name());
        };
    width = type.byteSize() / (isComplex ? 2 : 1);
  }

  /** Joins each element of {@code left} with that of {@code right}. The target may be either. */
  void apply(MemorySegment left, MemorySegment right, MemorySegment target) {
    long count = target.byteSize() / width;
    if (kind == Kind.FLOAT64) {
      for (long i = 0; i < count; i++) {
        double joined = join(left.getAtIndex(JAVA_DOUBLE, i), right.getAtIndex(JAVA_DOUBLE, i));
        target.setAtIndex(JAVA_DOUBLE, i, joined);
      }
    } else if (kind == Kind.FLOAT32) {
      for (long i = 0; i < count; i++) {
        float joined = join(left.getAtIndex(JAVA_FLOAT, i), right.getAtIndex(JAVA_FLOAT, i));
        target.setAtIndex(JAVA_FLOAT, i, joined);
      }
    } else {
      for (long i = 0; i < count; i++) {
        store(target, i, joinBits(load(left, i), load(right, i)));
      }
    }
  }

  /** Which NaN comes out depends on the processor, and on whether the loop is compiled yet. */
  private double join(double a, double b) {
    double joined =
        reduction == Reduction.SUM
            ? a + b
            : reduction == Reduction.MIN ? Math.min(a, b) : Math.max(a, b);
    return Double.isNaN(joined) ? Double.NaN : joined;
  }

  private float join(float a, float b) {
    float joined =
        reduction == Reduction.SUM
            ? a + b
            : reduction == Reduction.MIN ? Math.min(a, b) : Math.max(a, b);
    return Float.isNaN(joined) ? Float.NaN : joined;
  }

  /** A float has more than twice the digits of the 16-bit types, so rounding twice does no harm. */
  private long joinBits(long a, long b) {
    return switch (kind) {
      case FLOAT16 ->
          Float.floatToFloat16(
              join(Float.float16ToFloat((short) a), Float.float16ToFloat((short) b)));
      case BFLOAT16 ->
          toBfloat16(
              join(Float.intBitsToFloat((int) a << 16), Float.intBitsToFloat((int) b << 16)));
      case BOOL -> joinIntegers(a == 0 ? 0 : 1, b == 0 ? 0 : 1);
      default -> joinIntegers(a, b);
    };
  }

  /** Extending the sign keeps the unsigned order too. */
  private long joinIntegers(long a, long b) {
    if (reduction == Reduction.SUM) {
      return a + b;
    }
    boolean isLess = kind == Kind.UNSIGNED ? Long.compareUnsigned(a, b) < 0 : a < b;
    return isLess == (reduction == Reduction.MIN) ? a : b;
  }

  private static int toBfloat16(float value) {
    int bits = Float.floatToIntBits(value);
    return (bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16;
  }

  private long load(MemorySegment elements, long index) {
    return switch (width) {
      case 1 -> elements.getAtIndex(JAVA_BYTE, index);
      case 2 -> elements.getAtIndex(JAVA_SHORT, index);
      case 4 -> elements.getAtIndex(JAVA_INT, index);
      default -> elements.getAtIndex(JAVA_LONG, index);
    };
  }

  private void store(MemorySegment elements, long index, long bits) {
    switch (width) {
      case 1 -> elements.setAtIndex(JAVA_BYTE, index, (byte) bits);
      case 2 -> elements.setAtIndex(JAVA_SHORT, index, (short) bits);
      case 4 -> elements.setAtIndex(JAVA_INT, index, (int) bits);
      default -> elements.setAtIndex(JAVA_LONG, index, bits);
    }
  }
}
