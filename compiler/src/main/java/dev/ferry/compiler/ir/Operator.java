package dev.ferry.compiler.ir;

import java.util.Locale;

/**
 * A computation with no effect, which means what it means in Java, NaN payloads apart. Operands and
 * result have one type, unless it says otherwise here. {@link Arithmetic} is the reference.
 */
public enum Operator {
  ADD,
  SUBTRACT,
  MULTIPLY,
  /** An integer divisor is not 0, because a check comes first. {@code MIN_VALUE / -1} wraps. */
  DIVIDE,
  /** Java's {@code %}, of floating values too. An integer divisor is not 0. */
  REMAINDER,
  NEGATE,
  /** Of integers, or of BOOLs, as are OR and XOR. */
  AND,
  OR,
  XOR,
  /** The distance of a shift is an INT, of which only the low five or six bits count. */
  SHIFT_LEFT,
  SHIFT_RIGHT,
  SHIFT_RIGHT_UNSIGNED,
  /** This and the next two compare numbers, give a BOOL, and are false if either is NaN. */
  EQUAL,
  LESS,
  LESS_OR_EQUAL,
  /** LESS of integers that are taken as unsigned. */
  BELOW,
  /** Of a BOOL. */
  NOT,
  /** Takes a BOOL, then the numbers for true and for false. */
  SELECT,
  /** Java's cast from one type of number to another. */
  CAST,
  /** The same bits, between INT and FLOAT or between LONG and DOUBLE. */
  REINTERPRET,
  /** As in {@code Math}, for every type of number, as are MAX and ABS. */
  MIN,
  MAX,
  ABS,
  /** This and the next four take FLOAT or DOUBLE, and round correctly. */
  SQRT,
  FMA,
  FLOOR,
  CEIL,
  RINT,
  /** This and the next two take an integer and give an INT. */
  LEADING_ZEROS,
  TRAILING_ZEROS,
  BIT_COUNT,
  /** This and the rest are the device's own functions of FLOAT or DOUBLE, with its own bits. */
  DEVICE_EXP,
  DEVICE_LOG,
  DEVICE_POW,
  DEVICE_SIN,
  DEVICE_COS,
  DEVICE_TANH,
  DEVICE_RSQRT;

  /** Returns whether the result is the same on every device. */
  public boolean isExact() {
    return compareTo(DEVICE_EXP) < 0;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
