package dev.ferry.runtime.kernel;

import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import dev.ferry.Kernel;
import org.jspecify.annotations.Nullable;

/** Java's widening conversions for scalar arguments, where they lose nothing (KERNEL-1). */
final class Scalars {
  private Scalars() {}

  static Object widen(Kernel kernel, Kernel.Parameter parameter, Object value) {
    DataType<?> type = parameter.type();
    Object widened = type.javaType().isInstance(value) ? value : convert(type, value);
    if (widened == null) {
      throw Launches.unsuitable(
          kernel,
          parameter,
          "a scalar of %s (%s, or what widens to it without loss)"
              .formatted(type, type.javaType().getSimpleName()),
          "the " + value.getClass().getSimpleName() + " " + value + remedy(type, value));
    }
    return widened;
  }

  static boolean isWideUnsigned(DataType<?> type) {
    return type == DataType.UINT16 || type == DataType.UINT32 || type == DataType.UINT64;
  }

  private static String remedy(DataType<?> type, Object value) {
    if (type == DataType.COMPLEX64 && value instanceof ComplexDouble) {
      return ". Pass new ComplexFloat((float) value.re(), (float) value.im())";
    } else if (!(value instanceof Number)) {
      return "";
    } else if (type == DataType.BOOL) {
      return ". Pass value != 0";
    } else if (type == DataType.FLOAT16) {
      return ". The Short holds the number's bits: pass Float.floatToFloat16((float) value)";
    } else if (type == DataType.BFLOAT16) {
      return ". The Short holds the upper half of a float's bits:"
          + " pass (short) (Float.floatToRawIntBits((float) value) >>> 16)";
    } else if (type == DataType.COMPLEX64) {
      return ". Pass new ComplexFloat((float) value, 0)";
    } else if (type == DataType.COMPLEX128) {
      return ". Pass new ComplexDouble(value, 0)";
    }
    return ". Cast it";
  }

  private static @Nullable Object convert(DataType<?> type, Object value) {
    if (isWideUnsigned(type)) {
      return toUnsigned(type, value);
    }
    return switch (value) {
      case Byte v when type == DataType.INT16 -> Short.valueOf(v.shortValue());
      case Byte _, Short _ when type == DataType.INT32 ->
          Integer.valueOf(((Number) value).intValue());
      case Byte _, Short _, Integer _, Long _ -> fromInteger(type, ((Number) value).longValue());
      case Float v when type == DataType.FLOAT64 -> Double.valueOf(v.doubleValue());
      case ComplexFloat v when type == DataType.COMPLEX128 -> new ComplexDouble(v.re(), v.im());
      default -> null;
    };
  }

  /** A negative value has no unsigned equal, and sign extension would hide that. */
  private static @Nullable Object toUnsigned(DataType<?> type, Object value) {
    if (!(value instanceof Number number) || number.longValue() < 0) {
      return null;
    } else if (type == DataType.UINT16) {
      return convert(DataType.INT16, value);
    }
    return convert(type == DataType.UINT32 ? DataType.INT32 : DataType.INT64, value);
  }

  private static @Nullable Object fromInteger(DataType<?> type, long value) {
    // The cast back saturates, so it would hide that Long.MAX_VALUE rounds up to 2^63.
    boolean saturates = value == Long.MAX_VALUE;
    if (type == DataType.INT64) {
      return value;
    } else if (type == DataType.FLOAT32 && !saturates && (long) (float) value == value) {
      return (float) value;
    } else if (type == DataType.FLOAT64 && !saturates && (long) (double) value == value) {
      return (double) value;
    }
    return null;
  }
}
