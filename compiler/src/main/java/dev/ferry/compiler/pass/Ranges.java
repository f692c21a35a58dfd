package dev.ferry.compiler.pass;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Instruction.Load;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The range of each integer variable of a function, and what a condition adds to that. */
final class Ranges {
  /** How far back a value is worked out again, in case a fact came after it was computed. */
  private static final int DEPTH = 3;

  private final Definitions definitions;
  private final long[] words;
  private final @Nullable Range[] ranges;

  Ranges(Function function, Definitions definitions, long[] words) {
    this.definitions = definitions;
    this.words = words;
    ranges = new Range[function.variableCount()];
  }

  @Nullable Range get(Variable variable) {
    return ranges[variable.id()];
  }

  void set(Variable variable, Range range) {
    ranges[variable.id()] = range;
  }

  /** Sets the ranges of an instruction's results. */
  void evaluate(Instruction instruction, Facts facts) {
    if (instruction instanceof Compute compute) {
      set(compute.result(), apply(compute, facts, 0));
    } else if (instruction instanceof Load load && load.array().element().partBytes() < 4) {
      long half = 1L << (8 * load.array().element().partBytes() - 1);
      set(load.result(), new Range(-half, half - 1));
    } else {
      for (Variable result : instruction.results()) {
        set(result, Range.whole(result.type()));
      }
    }
  }

  /** Returns the range of a value where these facts hold. */
  Range of(Value value, Facts facts) {
    return of(value, facts, facts == Facts.NONE ? 0 : DEPTH);
  }

  private Range of(Value value, Facts facts, int depth) {
    if (value.type().isFloating()) {
      return Range.whole(value.type());
    } else if (value instanceof Constant constant) {
      return Range.of(constant.word());
    } else if (value instanceof Input input) {
      return Range.of(words[input.index()]);
    }
    Range anywhere = requireNonNull(get((Variable) value));
    Range here = facts.narrow((Variable) value, anywhere);
    if (depth > 0 && !here.isSingle() && definitions.of(value) instanceof Compute compute) {
      here = here.intersection(apply(compute, facts, depth - 1));
    }
    // Facts that contradict each other hold nowhere, so any answer is right.
    return here.isEmpty() ? anywhere : here;
  }

  private Range apply(Compute compute, Facts facts, int depth) {
    List<Range> operands = new ArrayList<>(3);
    for (Value operand : compute.operands()) {
      operands.add(of(operand, facts, depth));
    }
    return Range.apply(compute, operands);
  }

  /** Returns the facts where a condition is known to be true, or to be false. */
  Facts assume(Value condition, boolean holds, Facts facts) {
    if (!(definitions.of(condition) instanceof Compute test)) {
      return facts;
    }
    if (test.operator() == Operator.NOT) {
      return assume(test.operand(0), !holds, facts);
    }
    if (!test.operand(0).type().isInteger()) {
      return facts;
    }
    Value a = test.operand(0);
    Value b = test.operand(1);
    return switch (test.operator()) {
      case LESS -> holds ? order(a, 1, b, facts) : order(b, 0, a, facts);
      case LESS_OR_EQUAL -> holds ? order(a, 0, b, facts) : order(b, 1, a, facts);
      case EQUAL -> holds ? order(a, 0, b, order(b, 0, a, facts)) : apart(a, b, apart(b, a, facts));
      case BELOW ->
          holds && of(b, facts).low() >= 0
              ? order(a, 1, b, restrict(a, new Range(0, Long.MAX_VALUE), facts, DEPTH))
              : facts;
      default -> facts;
    };
  }

  /** Adds that {@code low} is at least {@code gap} below {@code high}. */
  private Facts order(Value low, int gap, Value high, Facts facts) {
    long most = LongMath.saturatedSubtract(of(high, facts).high(), gap);
    long least = LongMath.saturatedAdd(of(low, facts).low(), gap);
    Facts first = restrict(low, new Range(Long.MIN_VALUE, most), facts, DEPTH);
    return restrict(high, new Range(least, Long.MAX_VALUE), first, DEPTH);
  }

  /** Adds that {@code value} is not {@code other}, which tells something at an end of its range. */
  private Facts apart(Value value, Value other, Facts facts) {
    Range excluded = of(other, facts);
    Range range = of(value, facts);
    if (excluded.isSingle() && excluded.low() == range.low()) {
      return order(other, 1, value, facts);
    }
    return excluded.isSingle() && excluded.low() == range.high()
        ? order(value, 1, other, facts)
        : facts;
  }

  private Facts restrict(Value value, Range within, Facts facts, int depth) {
    Range old = of(value, facts, 0);
    Range range = old.intersection(within);
    if (!(value instanceof Variable variable) || range.equals(old) || range.isEmpty()) {
      return facts;
    }
    Facts more = facts.and(variable, range);
    if (depth == 0 || !(definitions.of(value) instanceof Compute compute)) {
      return more;
    }
    // Unless it may have wrapped round, this also tells of the variable that it was made from.
    Range added =
        switch (compute.operator()) {
          case CAST -> compute.operand(0).type().isInteger() ? Range.of(0) : null;
          case ADD -> of(compute.operand(1), facts, 0);
          case SUBTRACT -> of(compute.operand(1), facts, 0).negated();
          default -> null;
        };
    if (added == null) {
      return more;
    }
    Range sum = of(compute.operand(0), facts, 0).plus(added);
    return Range.whole(value.type()).contains(sum) && !sum.equals(Range.whole(Type.LONG))
        ? restrict(compute.operand(0), range.plus(added.negated()), more, depth - 1)
        : more;
  }
}
