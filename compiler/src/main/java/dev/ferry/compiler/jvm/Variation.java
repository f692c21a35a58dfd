package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * How each value of a program differs between neighbouring items that take the same path. Along a
 * row it has a <i>slope</i>: it is uniform if that is 0, linear if it is another number, and
 * otherwise needs a vector. A uniform or linear value is held as a number, that of the first lane.
 *
 * <p>Until something is written, a step may stop and leave its items to other loops. So up to there
 * the analysis takes the common case, that a linear value neither wraps nor crosses what it is
 * compared with, and {@link Guards} test that.
 */
final class Variation {
  private static final long VECTOR = Long.MAX_VALUE;
  private static final long UNKNOWN = Long.MIN_VALUE;
  private static final long MAX_SLOPE = 1 << 16;

  private final long[] slopes;
  private final BitSet byRow = new BitSet();
  private final BitSet blocksThatEndWritten = new BitSet();
  private final Set<Instruction> afterWrites = Collections.newSetFromMap(new IdentityHashMap<>());
  private boolean changed;

  Variation(Program program) {
    Function entry = program.entry();
    Axes axes = Axes.of(program);
    slopes = new long[entry.variableCount()];
    Arrays.fill(slopes, UNKNOWN);
    for (int axis = 0; axis < program.rank(); axis++) {
      int id = entry.parameters().get(axis).id();
      slopes[id] = axis == axes.column() ? 1 : 0;
      byRow.set(id, axis == axes.row());
    }
    do {
      changed = false;
      for (BasicBlock block : entry.blocks()) {
        visit(block);
      }
    } while (changed);
  }

  /** Returns what a value that needs no vector gains from one column to the next. */
  long slope(Value value) {
    return value instanceof Variable variable ? slopes[variable.id()] : 0;
  }

  boolean isVector(Value value) {
    return slope(value) == VECTOR;
  }

  boolean isUniform(Value value) {
    return slope(value) == 0;
  }

  boolean areUniform(List<Value> values) {
    for (Value value : values) {
      if (!isUniform(value)) {
        return false;
      }
    }
    return true;
  }

  /** Returns the ids of the variables that may differ from one row to the next. */
  BitSet byRow() {
    return byRow;
  }

  boolean differByRow(List<? extends Value> values) {
    for (Value value : values) {
      if (value instanceof Variable variable && byRow.get(variable.id())) {
        return true;
      }
    }
    return false;
  }

  boolean mayStopAt(Instruction instruction) {
    return !afterWrites.contains(instruction);
  }

  boolean mayStopAtEnd(BasicBlock block) {
    return !blocksThatEndWritten.get(block.index());
  }

  private void visit(BasicBlock block) {
    boolean written = false;
    for (BasicBlock predecessor : block.predecessors()) {
      written |= !mayStopAtEnd(predecessor);
    }
    for (Instruction instruction : block.instructions()) {
      if (written) {
        afterWrites.add(instruction);
      }
      written |= instruction instanceof Instruction.Store;
      for (Variable result : instruction.results()) {
        merge(result, slopeOf(instruction), instruction.operands());
      }
    }
    if (written && mayStopAtEnd(block)) {
      blocksThatEndWritten.set(block.index());
      changed = true;
    }
    if (block.exit() instanceof Exit.Jump jump) {
      for (int i = 0; i < jump.operands().size(); i++) {
        Value operand = jump.operands().get(i);
        merge(jump.target().parameters().get(i), slope(operand), List.of(operand));
      }
    }
  }

  private void merge(Variable variable, long slope, List<Value> sources) {
    int id = variable.id();
    long merged = slopes[id] == UNKNOWN || slopes[id] == slope ? slope : VECTOR;
    boolean differs = byRow.get(id) || differByRow(sources);
    changed |= merged != slopes[id] || differs != byRow.get(id);
    slopes[id] = merged;
    byRow.set(id, differs);
  }

  private long slopeOf(Instruction instruction) {
    if (areUniform(instruction.operands())) {
      return 0;
    }
    if (!(instruction instanceof Compute compute)
        || compute.operands().stream().anyMatch(this::isVector)) {
      return VECTOR;
    }
    long slope = slopeOfLinear(compute);
    return Math.abs(slope) <= MAX_SLOPE ? slope : VECTOR;
  }

  private long slopeOfLinear(Compute compute) {
    Value first = compute.operand(0);
    Value last = compute.operands().getLast();
    boolean mayGuard = mayStopAt(compute);
    return switch (compute.operator()) {
      case ADD -> slope(first) + slope(last);
      case SUBTRACT -> slope(first) - slope(last);
      case NEGATE -> -slope(first);
      case MULTIPLY -> isUniform(first) ? times(last, first) : times(first, last);
      case SELECT -> slope(compute.operand(1)) == slope(last) ? slope(last) : VECTOR;
      case EQUAL, LESS, LESS_OR_EQUAL, BELOW -> mayGuard ? 0 : VECTOR;
      case MIN, MAX ->
          mayGuard && (isUniform(first) || isUniform(last)) ? slope(first) + slope(last) : VECTOR;
      case CAST -> {
        Type type = compute.result().type();
        yield type == Type.INT || (type == Type.LONG && mayGuard) ? slope(first) : VECTOR;
      }
      default -> VECTOR;
    };
  }

  private long times(Value linear, Value factor) {
    return factor instanceof Constant known && known.word() == (int) known.word()
        ? slope(linear) * known.word()
        : VECTOR;
  }
}
