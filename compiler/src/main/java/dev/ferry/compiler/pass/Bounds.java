package dev.ferry.compiler.pass;

import com.google.common.primitives.Ints;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Exit.Branch;
import dev.ferry.compiler.ir.Exit.Fail;
import dev.ferry.compiler.ir.Exit.Jump;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Check;
import dev.ferry.compiler.ir.Instruction.Load;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Proves a function's checks on the host, once for a whole launch, from its extents and captured
 * integers. It also finds an index that is wrong for certain (LAMBDA-4).
 */
public final class Bounds {
  /** How many instructions of one item are followed, round by round, in search of a bad index. */
  private static final int MAX_STEPS = 2_000_000;

  /** A fault that an item is sure to meet, and the words of its values. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Failure(Fault fault, long[] values) {
    /** Returns the failure if it is a bad argument and all its values are known. */
    static @Nullable Failure of(Fault fault, List<Value> values, Ranges ranges, Facts facts) {
      long[] words = new long[values.size()];
      for (int i = 0; i < words.length; i++) {
        Range range = ranges.of(values.get(i), facts);
        if (!range.isSingle()) {
          return null;
        }
        words[i] = range.low();
      }
      return fault.isBadArgument() ? new Failure(fault, words) : null;
    }
  }

  private final Function function;
  private final Definitions definitions;
  private final BitSet checks = new BitSet();
  private final int[] relevantWords;
  private boolean hasBadExit;

  /** Prepares to prove the checks of {@code function}, which takes an item's coordinates. */
  public Bounds(Function function) {
    this.function = function;
    definitions = new Definitions(function);
    Set<Value> tested = new HashSet<>();
    for (int place = 0; place < function.instructions().size(); place++) {
      if (function.instructions().get(place) instanceof Check check) {
        checks.set(place);
        definitions.addWithSources(check.operands(), tested);
      }
    }
    for (BasicBlock block : function.blocks()) {
      hasBadExit |= block.exit() instanceof Fail fail && fail.fault().isBadArgument();
      if (block.exit() instanceof Branch) {
        definitions.addWithSources(block.exit().operands(), tested);
      }
    }
    Set<Integer> words = new HashSet<>(List.of(0, 1, 2));
    for (Value value : tested) {
      if (value instanceof Input input && input.type().isInteger()) {
        words.add(input.index());
      }
    }
    relevantWords = Ints.toArray(words);
  }

  /** Returns whether two launches are sure to have the same proofs. */
  public boolean areAlike(long[] words, long[] others) {
    for (int index : relevantWords) {
      if (words[index] != others[index]) {
        return false;
      }
    }
    return true;
  }

  /** Returns the places, among the function's instructions, of the checks that no item fails. */
  public BitSet prove(long[] words) {
    Ranges ranges = new Ranges(function, definitions, words);
    for (int axis = 0; axis < function.parameters().size(); axis++) {
      ranges.set(function.parameters().get(axis), new Range(0, words[axis] - 1));
    }
    BitSet proven = (BitSet) checks.clone();
    proven.andNot(new RangeAnalysis(function, ranges).unproven());
    return proven;
  }

  /**
   * Returns a bad index that an item at a corner of the launch is sure to meet, if there is one.
   */
  public @Nullable Failure findCertainFailure(long[] words, BitSet proven) {
    if (!hasBadExit && !hasOpenCheckOfKnownValues(proven)) {
      return null;
    }
    for (int corner = 0; corner < 1 << function.parameters().size(); corner++) {
      Failure failure = new RangeAnalysis(function, atCorner(words, corner)).certainFailure();
      failure = failure == null ? follow(atCorner(words, corner)) : failure;
      if (failure != null) {
        return failure;
      }
    }
    return null;
  }

  private boolean hasOpenCheckOfKnownValues(BitSet proven) {
    for (int place = checks.nextSetBit(0); place >= 0; place = checks.nextSetBit(place + 1)) {
      if (!proven.get(place)) {
        Set<Value> sources = new HashSet<>();
        definitions.addWithSources(function.instructions().get(place).operands(), sources);
        if (sources.stream().noneMatch(value -> definitions.of(value) instanceof Load)) {
          return true;
        }
      }
    }
    return false;
  }

  private Ranges atCorner(long[] words, int corner) {
    Ranges ranges = new Ranges(function, definitions, words);
    int rank = function.parameters().size();
    for (int axis = 0; axis < rank; axis++) {
      boolean isLast = (corner >> (rank - 1 - axis) & 1) == 1;
      ranges.set(function.parameters().get(axis), Range.of(isLast ? words[axis] - 1 : 0));
    }
    return ranges;
  }

  /** Runs one item for as long as its way is known, which reaches the last round of a loop. */
  private @Nullable Failure follow(Ranges ranges) {
    BasicBlock block = function.blocks().getFirst();
    for (int steps = 0; steps < MAX_STEPS; steps += 1 + block.instructions().size()) {
      for (Instruction instruction : block.instructions()) {
        ranges.evaluate(instruction, Facts.NONE);
        if (instruction instanceof Check check
            && ranges.of(check.condition(), Facts.NONE).equals(Range.FALSE)) {
          return Failure.of(check.fault(), check.values(), ranges, Facts.NONE);
        }
      }
      List<Range> operands = new ArrayList<>();
      for (Value operand : block.exit().operands()) {
        operands.add(ranges.of(operand, Facts.NONE));
      }
      if (block.exit() instanceof Jump jump) {
        block = jump.target();
        for (int i = 0; i < operands.size(); i++) {
          ranges.set(block.parameters().get(i), operands.get(i));
        }
      } else if (block.exit() instanceof Branch branch && operands.getFirst().isSingle()) {
        block = operands.getFirst().equals(Range.TRUE) ? branch.ifTrue() : branch.ifFalse();
      } else {
        return null;
      }
    }
    return null;
  }
}
