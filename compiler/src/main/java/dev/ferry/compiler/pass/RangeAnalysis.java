package dev.ferry.compiler.pass;

import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Exit.Branch;
import dev.ferry.compiler.ir.Exit.Fail;
import dev.ferry.compiler.ir.Exit.Jump;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Check;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows a set of items through a function at once, with a range for each integer, and goes round
 * again until no range grows.
 */
final class RangeAnalysis {
  private final Function function;
  private final Ranges ranges;
  private final @Nullable Facts[] factsAt;
  private final BitSet unproven = new BitSet();
  private Bounds.@Nullable Failure firstFailure;
  private boolean mayEndOtherwise;
  private boolean grew;

  /** Analyses the items whose coordinates have the ranges that {@code ranges} already holds. */
  RangeAnalysis(Function function, Ranges ranges) {
    this.function = function;
    this.ranges = ranges;
    factsAt = new Facts[function.blocks().size()];
    do {
      grew = false;
      unproven.clear();
      firstFailure = null;
      Arrays.fill(factsAt, null);
      factsAt[0] = Facts.NONE;
      goRound();
    } while (grew);
  }

  /** Returns the places, among the function's instructions, of the checks that an item may fail. */
  BitSet unproven() {
    return unproven;
  }

  /** Returns the first sure failure that it met, if no item can return or throw instead. */
  Bounds.@Nullable Failure certainFailure() {
    return mayEndOtherwise ? null : firstFailure;
  }

  private void goRound() {
    int place = 0;
    for (BasicBlock block : function.blocks()) {
      Facts facts = factsAt[block.index()];
      for (Instruction instruction : block.instructions()) {
        if (facts != null && instruction instanceof Check check) {
          facts = check(check, place, facts);
        } else if (facts != null) {
          ranges.evaluate(instruction, facts);
        }
        place++;
      }
      if (facts != null) {
        leave(block, facts);
      }
    }
  }

  /** Returns the facts after a check, or null if no item passes it. */
  private @Nullable Facts check(Check check, int place, Facts facts) {
    Range outcome = ranges.of(check.condition(), facts);
    if (outcome.equals(Range.TRUE)) {
      return facts;
    }
    unproven.set(place);
    if (outcome.equals(Range.FALSE)) {
      fail(check.fault(), check.values(), facts);
      return null;
    }
    return ranges.assume(check.condition(), true, facts);
  }

  private void fail(Fault fault, List<Value> values, Facts facts) {
    if (firstFailure == null) {
      firstFailure = Bounds.Failure.of(fault, values, ranges, facts);
    }
  }

  private void leave(BasicBlock block, Facts facts) {
    if (block.exit() instanceof Jump jump) {
      jump(jump, jump.target().index() <= block.index(), facts);
    } else if (block.exit() instanceof Branch branch) {
      Range outcome = ranges.of(branch.condition(), facts);
      if (outcome.high() == 1) {
        factsAt[branch.ifTrue().index()] = ranges.assume(branch.condition(), true, facts);
      }
      if (outcome.low() == 0) {
        factsAt[branch.ifFalse().index()] = ranges.assume(branch.condition(), false, facts);
      }
    } else if (block.exit() instanceof Fail fail && fail.fault().isBadArgument()) {
      fail(fail.fault(), fail.operands(), facts);
    } else {
      mayEndOtherwise = true;
    }
  }

  private void jump(Jump jump, boolean goesBack, Facts facts) {
    BasicBlock target = jump.target();
    List<Range> arguments = new ArrayList<>();
    for (Value argument : jump.operands()) {
      arguments.add(ranges.of(argument, facts));
    }
    for (int i = 0; i < arguments.size(); i++) {
      Variable parameter = target.parameters().get(i);
      Range old = ranges.get(parameter);
      Range all = old == null ? arguments.get(i) : old.union(arguments.get(i));
      if (goesBack && old != null && !all.equals(old)) {
        // An end that moves goes straight to the type's. The loop's test then narrows it again.
        Range whole = Range.whole(parameter.type());
        all =
            new Range(
                all.low() < old.low() ? whole.low() : old.low(),
                all.high() > old.high() ? whole.high() : old.high());
        grew = true;
      }
      ranges.set(parameter, all);
    }
    if (!goesBack) {
      Facts other = factsAt[target.index()];
      factsAt[target.index()] = other == null ? facts : other.sharedWith(facts);
    }
  }
}
