package dev.ferry.compiler.ir;

import dev.ferry.compiler.ir.Instruction.Compute;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The simpler forms of computations. Each gives the same bits for every operand. */
final class Identities {
  private final Builder code;

  Identities(Builder code) {
    this.code = code;
  }

  /** Returns the result in a simpler form, which it may write, or null if there is none. */
  @Nullable Value simplify(Operator operator, Type type, List<Value> operands) {
    Value a = operands.getFirst();
    Value b = operands.getLast();
    List<Constant> constants = new ArrayList<>();
    for (Value operand : operands) {
      if (operand instanceof Constant constant) {
        constants.add(constant);
      }
    }
    boolean divides = operator == Operator.DIVIDE || operator == Operator.REMAINDER;
    if (divides && isInteger(b, 0)) {
      // The check before it always fails.
      return b;
    }
    if (constants.size() == operands.size() && operator.isExact()) {
      return Arithmetic.apply(operator, type, constants);
    }
    return switch (operator) {
      case ADD, XOR -> isInteger(b, 0) ? a : isInteger(a, 0) ? b : null;
      case SUBTRACT, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> isInteger(b, 0) ? a : null;
      case MULTIPLY -> isInteger(b, 1) ? a : isInteger(a, 1) ? b : null;
      case DIVIDE -> byPowerOfTwo(a, b);
      case AND -> logical(a, b, true);
      case OR -> logical(a, b, false);
      case NOT -> operandOf(Operator.NOT, a);
      case SELECT -> select(a, operands.get(1), b);
      case EQUAL -> testOfSelection(a, b);
      case CAST -> cast(a, type);
      case REINTERPRET -> operandOf(Operator.REINTERPRET, a);
      default -> null;
    };
  }

  private static boolean isInteger(Value value, long wanted) {
    return value instanceof Constant it && it.type().isInteger() && it.word() == wanted;
  }

  private @Nullable Value operandOf(Operator operator, Value result) {
    return code.definition(result) instanceof Compute it && it.operator() == operator
        ? it.operand(0)
        : null;
  }

  /** A small power of two has an exact reciprocal. */
  private @Nullable Value byPowerOfTwo(Value dividend, Value divisor) {
    if (!(divisor instanceof Constant constant) || !constant.type().isFloating()) {
      return isInteger(divisor, 1) ? dividend : null;
    }
    double number = constant.type() == Type.FLOAT ? constant.asFloat() : constant.asDouble();
    int exponent = Math.getExponent(number);
    return Math.abs(exponent) < 100 && Math.abs(number) == Math.scalb(1.0, exponent)
        ? code.compute(
            Operator.MULTIPLY, dividend, code.cast(Constant.of(1 / number), divisor.type()))
        : null;
  }

  private static @Nullable Value logical(Value a, Value b, boolean neutral) {
    if (a.type() != Type.BOOL || !(a instanceof Constant || b instanceof Constant)) {
      return null;
    }
    Constant same = Constant.of(neutral);
    return a.equals(same) ? b : b.equals(same) ? a : Constant.of(!neutral);
  }

  private @Nullable Value select(Value condition, Value ifTrue, Value ifFalse) {
    if (condition instanceof Constant known) {
      return known.word() != 0 ? ifTrue : ifFalse;
    }
    if (ifTrue.equals(ifFalse)) {
      return ifTrue;
    }
    Value opposite = operandOf(Operator.NOT, condition);
    return opposite == null ? null : code.compute(Operator.SELECT, opposite, ifFalse, ifTrue);
  }

  /** A Java {@code boolean} is made from a condition, and then tested again. */
  private @Nullable Value testOfSelection(Value a, Value b) {
    if (b instanceof Constant
        && b.type().isInteger()
        && code.definition(a) instanceof Compute select
        && select.operator() == Operator.SELECT
        && select.operand(1) instanceof Constant
        && select.operand(2) instanceof Constant) {
      return select.operand(1).equals(b)
          ? select.operand(0)
          : select.operand(2).equals(b)
              ? code.compute(Operator.NOT, select.operand(0))
              : Constant.of(false);
    }
    return null;
  }

  private @Nullable Value cast(Value value, Type type) {
    if (value.type() == type) {
      return value;
    }
    if (!(code.definition(value) instanceof Compute inner)) {
      return null;
    }
    boolean undoesWidening =
        (type == Type.INT && value.type() == Type.LONG)
            || (type == Type.FLOAT && value.type() == Type.DOUBLE);
    if (inner.operator() == Operator.CAST && undoesWidening && inner.operand(0).type() == type) {
      return inner.operand(0);
    }
    // Java has these for doubles alone, but a device without doubles can do them on floats.
    if (operandOf(Operator.CAST, inner.operand(0)) instanceof Value single
        && single.type() == Type.FLOAT
        && value.type() == Type.DOUBLE) {
      boolean isSame =
          switch (inner.operator()) {
            case SQRT -> type == Type.FLOAT;
            case FLOOR, CEIL, RINT -> true;
            default -> false;
          };
      return isSame ? code.cast(code.compute(inner.operator(), single), type) : null;
    }
    return null;
  }
}
