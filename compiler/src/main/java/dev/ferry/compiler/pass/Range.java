package dev.ferry.compiler.pass;

import com.google.common.math.LongMath;
import dev.ferry.compiler.ir.Arithmetic;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;

/** The integers from {@code low} to {@code high}, both included. A BOOL is 0 or 1. */
record Range(long low, long high) {
  static final Range TRUE = of(1);
  static final Range FALSE = of(0);

  private static final Range BOOL = new Range(0, 1);
  private static final Range INT = new Range(Integer.MIN_VALUE, Integer.MAX_VALUE);
  private static final Range LONG = new Range(Long.MIN_VALUE, Long.MAX_VALUE);

  static Range of(long value) {
    return new Range(value, value);
  }

  /** Returns every value of a type. Nothing is tracked of floating values, which have this too. */
  static Range whole(Type type) {
    return type == Type.BOOL ? BOOL : type == Type.INT ? INT : LONG;
  }

  boolean isSingle() {
    return low == high;
  }

  boolean isEmpty() {
    return low > high;
  }

  boolean contains(Range other) {
    return low <= other.low && other.high <= high;
  }

  Range union(Range other) {
    return new Range(Math.min(low, other.low), Math.max(high, other.high));
  }

  Range intersection(Range other) {
    return new Range(Math.max(low, other.low), Math.min(high, other.high));
  }

  /** Returns what an operator can give for operands in these ranges. */
  static Range apply(Instruction.Compute compute, List<Range> operands) {
    Type type = compute.result().type();
    Operator operator = compute.operator();
    Range a = operands.getFirst();
    Range b = operands.getLast();
    if (type.isFloating() || compute.operand(0).type().isFloating()) {
      return whole(type);
    }
    boolean divides = operator == Operator.DIVIDE || operator == Operator.REMAINDER;
    if (operator == Operator.SELECT) {
      return a.equals(TRUE) ? operands.get(1) : a.equals(FALSE) ? b : b.union(operands.get(1));
    } else if (a.isSingle() && b.isSingle() && !(divides && b.low == 0)) {
      List<Constant> constants = new ArrayList<>();
      for (Value operand : compute.operands()) {
        constants.add(new Constant(operand.type(), operands.get(constants.size()).low));
      }
      return of(Arithmetic.apply(operator, type, constants).word());
    }
    Range exact = unbounded(operator, a, b, compute.operand(0).type());
    return whole(type).contains(exact) ? exact : whole(type);
  }

  /** Returns the range as if no result of fewer than 64 bits wrapped round. */
  private static Range unbounded(Operator operator, Range a, Range b, Type type) {
    int distance = (int) b.low & (8 * type.byteSize() - 1);
    return switch (operator) {
      case ADD -> a.plus(b);
      case SUBTRACT -> a.plus(b.negated());
      case NEGATE -> a.negated();
      case MULTIPLY -> a.times(b);
      case DIVIDE ->
          b.low > 0
              ? new Range(
                  Math.min(a.low / b.low, a.low / b.high),
                  Math.max(a.high / b.low, a.high / b.high))
              : LONG;
      case REMAINDER ->
          b.low >= 0 && b.high > 0
              ? a.union(FALSE).intersection(new Range(1 - b.high, b.high - 1))
              : LONG;
      case AND ->
          a.low < 0 && b.low < 0
              ? LONG
              : new Range(0, a.low < 0 ? b.high : b.low < 0 ? a.high : Math.min(a.high, b.high));
      case OR, XOR ->
          a.low < 0 || b.low < 0
              ? LONG
              : new Range(
                  operator == Operator.OR ? Math.max(a.low, b.low) : 0,
                  2 * Long.highestOneBit(a.high | b.high | 1) - 1);
      case SHIFT_LEFT -> b.isSingle() && distance < 63 ? a.times(of(1L << distance)) : LONG;
      case SHIFT_RIGHT -> a.shiftedRight(b, distance);
      case SHIFT_RIGHT_UNSIGNED ->
          a.low >= 0
              ? a.shiftedRight(b, distance)
              : b.isSingle() && distance > 0
                  ? new Range(0, whole(type).high >> (distance - 1))
                  : LONG;
      case EQUAL -> a.intersection(b).isEmpty() ? FALSE : BOOL;
      case LESS -> a.high < b.low ? TRUE : a.low >= b.high ? FALSE : BOOL;
      case LESS_OR_EQUAL -> a.high <= b.low ? TRUE : a.low > b.high ? FALSE : BOOL;
      case BELOW ->
          b.low < 0
              ? BOOL
              : a.low >= 0 && a.high < b.low ? TRUE : a.high < 0 || a.low >= b.high ? FALSE : BOOL;
      case CAST -> a;
      case MIN -> new Range(Math.min(a.low, b.low), Math.min(a.high, b.high));
      case MAX -> new Range(Math.max(a.low, b.low), Math.max(a.high, b.high));
      case ABS ->
          a.low == Long.MIN_VALUE ? LONG : new Range(Math.max(0, a.low), Math.max(-a.low, a.high));
      case LEADING_ZEROS, TRAILING_ZEROS, BIT_COUNT -> new Range(0, 8L * type.byteSize());
      default -> LONG;
    };
  }

  Range plus(Range other) {
    return unlessSaturated(
        LongMath.saturatedAdd(low, other.low), LongMath.saturatedAdd(high, other.high));
  }

  Range negated() {
    return low == Long.MIN_VALUE ? LONG : new Range(-high, -low);
  }

  private Range times(Range other) {
    Range all = of(LongMath.saturatedMultiply(low, other.low));
    all = all.union(of(LongMath.saturatedMultiply(low, other.high)));
    all = all.union(of(LongMath.saturatedMultiply(high, other.low)));
    all = all.union(of(LongMath.saturatedMultiply(high, other.high)));
    return unlessSaturated(all.low, all.high);
  }

  private Range shiftedRight(Range by, int distance) {
    return by.isSingle() ? new Range(low >> distance, high >> distance) : union(FALSE);
  }

  private static Range unlessSaturated(long low, long high) {
    return low == Long.MIN_VALUE || high == Long.MAX_VALUE ? LONG : new Range(low, high);
  }
}
