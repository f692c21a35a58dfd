package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;

/**
 * Prints the tests of what {@link Variation} takes for granted, and stops a step that fails one.
 * Linear values that do not wrap cross once at most, so the first and last lanes speak for all.
 */
final class Guards {
  private enum Order {
    SIGNED,
    UNSIGNED
  }

  private final CodeBuilder code;
  private final Homes homes;
  private final Variation variation;
  private final int lastLane;
  private final Label stop;

  Guards(CodeBuilder code, Homes homes, Variation variation, int width, Label stop) {
    this.code = code;
    this.homes = homes;
    this.variation = variation;
    this.stop = stop;
    lastLane = width - 1;
  }

  /** Guards a computation whose result needs no vector. */
  void guard(Compute compute) {
    if (variation.areUniform(compute.operands())) {
      return;
    }
    Operator operator = compute.operator();
    Value a = compute.operand(0);
    Value b = compute.operands().getLast();
    if (Expressions.isComparison(operator)) {
      Order order = operator == Operator.BELOW ? Order.UNSIGNED : Order.SIGNED;
      doesNotWrap(a, order);
      doesNotWrap(b, order);
      if (operator != Operator.LESS_OR_EQUAL) {
        isLessInAllLanesOrNone(a, b, order);
      }
      if (operator == Operator.LESS_OR_EQUAL || operator == Operator.EQUAL) {
        isLessInAllLanesOrNone(b, a, order);
      }
    } else if (operator == Operator.MIN || operator == Operator.MAX) {
      Value linear = variation.isUniform(a) ? b : a;
      Value bound = variation.isUniform(a) ? a : b;
      doesNotWrap(linear, Order.SIGNED);
      boolean isHighestLast = variation.slope(linear) > 0;
      if (operator == Operator.MIN) {
        compare(bound, linear, isHighestLast ? lastLane : 0, Order.SIGNED).iflt(stop);
      } else {
        compare(linear, bound, isHighestLast ? 0 : lastLane, Order.SIGNED).iflt(stop);
      }
    } else if (operator == Operator.CAST && compute.result().type() == Type.LONG) {
      doesNotWrap(a, Order.SIGNED);
    }
  }

  /** Stops unless each lane of a linear LONG fits an int. */
  void fitsInt(Value value) {
    for (int lane : new int[] {0, lastLane}) {
      load(value, lane, Order.SIGNED);
      code.dup2().l2i().i2l().lcmp().ifne(stop);
    }
  }

  private void doesNotWrap(Value value, Order order) {
    long rise = variation.slope(value) * lastLane;
    if (rise != 0) {
      long highest = value.type() == Type.INT ? Integer.MAX_VALUE : Long.MAX_VALUE;
      load(value, 0, order);
      if (rise > 0) {
        code.loadConstant(highest - rise).lcmp().ifgt(stop);
      } else {
        code.loadConstant(~highest - rise).lcmp().iflt(stop);
      }
    }
  }

  private void isLessInAllLanesOrNone(Value a, Value b, Order order) {
    Label none = code.newLabel();
    Label end = code.newLabel();
    compare(a, b, 0, order).ifge(none);
    compare(a, b, lastLane, order).ifge(stop).goto_(end).labelBinding(none);
    compare(a, b, lastLane, order).iflt(stop).labelBinding(end);
  }

  private CodeBuilder compare(Value a, Value b, int lane, Order order) {
    load(a, lane, order);
    load(b, lane, order);
    return code.lcmp();
  }

  /** Pushes one lane as a long. Flipping the sign bit turns the unsigned order into the signed. */
  private void load(Value value, int lane, Order order) {
    homes.load(value);
    if (value.type() == Type.INT) {
      code.loadConstant(order == Order.UNSIGNED ? Integer.MIN_VALUE : 0).ixor().i2l();
    } else if (order == Order.UNSIGNED) {
      code.loadConstant(Long.MIN_VALUE).lxor();
    }
    long rise = variation.slope(value) * lane;
    if (rise != 0) {
      code.loadConstant(rise).ladd();
    }
  }
}
