package dev.ferry.compiler.ir;

import java.util.List;

/** What each exact operator gives for constants. */
public final class Arithmetic {
  private Arithmetic() {}

  /** Returns the result, of type {@code result}. An integer divisor must not be 0. */
  public static Constant apply(Operator operator, Type result, List<Constant> operands) {
    Constant a = operands.getFirst();
    Constant b = operands.get(Math.min(1, operands.size() - 1));
    Constant c = operands.getLast();
    return switch (operator) {
      case SELECT -> a.word() != 0 ? b : c;
      case REINTERPRET -> new Constant(result, a.word());
      case CAST -> cast(a, result);
      case NOT -> Constant.of(a.word() == 0);
      case EQUAL, LESS, LESS_OR_EQUAL, BELOW -> Constant.of(compare(operator, a, b));
      default ->
          switch (a.type()) {
            case BOOL, LONG -> new Constant(result, ofLongs(operator, a.word(), b.word()));
            case INT -> Constant.of(ofInts(operator, (int) a.word(), (int) b.word()));
            case FLOAT -> Constant.of(ofFloats(operator, a.asFloat(), b.asFloat(), c.asFloat()));
            case DOUBLE ->
                Constant.of(ofDoubles(operator, a.asDouble(), b.asDouble(), c.asDouble()));
          };
    };
  }

  private static Constant cast(Constant from, Type to) {
    boolean whole = from.type().isInteger();
    return switch (to) {
      case BOOL -> throw new IllegalArgumentException("Nothing is cast to a bool");
      case INT -> Constant.of(whole ? (int) from.word() : (int) widened(from));
      case LONG -> Constant.of(whole ? from.word() : (long) widened(from));
      case FLOAT -> Constant.of(whole ? (float) from.word() : (float) widened(from));
      case DOUBLE -> Constant.of(whole ? (double) from.word() : widened(from));
    };
  }

  private static double widened(Constant floating) {
    return floating.type() == Type.FLOAT ? floating.asFloat() : floating.asDouble();
  }

  private static boolean compare(Operator operator, Constant a, Constant b) {
    boolean floating = a.type().isFloating();
    return switch (operator) {
      case EQUAL -> floating ? widened(a) == widened(b) : a.word() == b.word();
      case LESS -> floating ? widened(a) < widened(b) : a.word() < b.word();
      case LESS_OR_EQUAL -> floating ? widened(a) <= widened(b) : a.word() <= b.word();
      default -> Long.compareUnsigned(a.word(), b.word()) < 0;
    };
  }

  private static int ofInts(Operator operator, int a, int b) {
    return switch (operator) {
      case SHIFT_LEFT -> a << b;
      case SHIFT_RIGHT -> a >> b;
      case SHIFT_RIGHT_UNSIGNED -> a >>> b;
      case LEADING_ZEROS -> Integer.numberOfLeadingZeros(a);
      case TRAILING_ZEROS -> Integer.numberOfTrailingZeros(a);
      case BIT_COUNT -> Integer.bitCount(a);
      default -> (int) ofLongs(operator, a, b);
    };
  }

  private static long ofLongs(Operator operator, long a, long b) {
    return switch (operator) {
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case DIVIDE -> a / b;
      case REMAINDER -> a % b;
      case NEGATE -> -a;
      case AND -> a & b;
      case OR -> a | b;
      case XOR -> a ^ b;
      case SHIFT_LEFT -> a << b;
      case SHIFT_RIGHT -> a >> b;
      case SHIFT_RIGHT_UNSIGNED -> a >>> b;
      case MIN -> Math.min(a, b);
      case MAX -> Math.max(a, b);
      case ABS -> Math.abs(a);
      case LEADING_ZEROS -> Long.numberOfLeadingZeros(a);
      case TRAILING_ZEROS -> Long.numberOfTrailingZeros(a);
      case BIT_COUNT -> Long.bitCount(a);
      default -> throw new IllegalArgumentException(operator + " takes no integers");
    };
  }

  /** A double has so many more bits that rounding twice changes none of these, apart from FMA. */
  private static float ofFloats(Operator operator, float a, float b, float c) {
    return operator == Operator.FMA ? Math.fma(a, b, c) : (float) ofDoubles(operator, a, b, c);
  }

  private static double ofDoubles(Operator operator, double a, double b, double c) {
    return switch (operator) {
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case DIVIDE -> a / b;
      case REMAINDER -> a % b;
      case NEGATE -> -a;
      case MIN -> Math.min(a, b);
      case MAX -> Math.max(a, b);
      case ABS -> Math.abs(a);
      case SQRT -> Math.sqrt(a);
      case FMA -> Math.fma(a, b, c);
      case FLOOR -> Math.floor(a);
      case CEIL -> Math.ceil(a);
      case RINT -> Math.rint(a);
      default -> throw new IllegalArgumentException(operator + " has no exact floating result");
    };
  }
}
