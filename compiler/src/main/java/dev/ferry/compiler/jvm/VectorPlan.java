package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides whether a program can run in vectors, and in which. It admits only what the JIT turns
 * into vector instructions on common processors, because the Vector API emulates the rest very
 * slowly.
 */
final class VectorPlan {
  /** In a method with more vector operations, the JIT stops inlining them. */
  private static final int MAX_OPERATIONS = 160;

  /** A step of several rows, each of several vectors of {@code lanes} items. */
  record Shape(int rows, int vectors, int lanes) {
    int width() {
      return vectors * lanes;
    }
  }

  final Variation variation;

  private final Program program;
  private boolean isPossible = true;
  private boolean mayDiverge;
  private boolean rowsMayDiverge;
  private int operations;
  private int widestBytes = Integer.BYTES;
  private int narrowestBytes = Long.BYTES;
  private Type maskType = Type.INT;

  VectorPlan(Program program) {
    this.program = program;
    variation = new Variation(program);
    for (BasicBlock block : program.entry().blocks()) {
      for (Variable parameter : block.parameters()) {
        if (variation.isVector(parameter)) {
          use(parameter.type());
        }
      }
      for (Instruction instruction : block.instructions()) {
        isPossible &= admit(instruction);
      }
      isPossible &= admitExit(block);
    }
  }

  /** Returns the steps that are worth printing for vectors of this size, the largest first. */
  List<Shape> shapes(int vectorBytes) {
    int lanes = vectorBytes / widestBytes;
    int fewestBytes = narrowestBytes < Integer.BYTES ? 8 : 16;
    List<Shape> shapes = new ArrayList<>();
    if (!isPossible
        || operations == 0
        || operations > MAX_OPERATIONS
        || lanes * narrowestBytes < fewestBytes
        || lanes * Math.max(narrowestBytes, Integer.BYTES) < 16) {
      return shapes;
    }
    // A loop is usually a chain of additions. Several chains hide their delay, and share loads.
    if (program.entry().hasLoops() && !mayDiverge) {
      if (program.rank() > 1 && !rowsMayDiverge && 8 * operations <= MAX_OPERATIONS) {
        shapes.add(new Shape(4, 2, lanes));
      } else if (4 * operations <= MAX_OPERATIONS) {
        shapes.add(new Shape(1, 4, lanes));
      }
    }
    shapes.add(new Shape(1, 1, lanes));
    return shapes;
  }

  /** Returns the type of the lanes of every mask that a variable holds. */
  Type maskType() {
    return maskType;
  }

  private boolean admit(Instruction instruction) {
    List<Value> operands = instruction.operands();
    return switch (instruction) {
      case Compute compute -> !variation.isVector(compute.result()) || admitVector(compute);
      case Instruction.Load load ->
          variation.areUniform(operands) || admitAccess(load.array(), load.indices());
      case Instruction.Store store -> admitAccess(store.array(), store.indices());
      case Instruction.Check check -> variation.mayStopAt(check);
      case Instruction.Call call ->
          variation.areUniform(operands)
              && (variation.mayStopAt(call) || program.faults().isEmpty());
      case Instruction.AtomicAdd _, Instruction.StartItem _ -> false;
      case Instruction.StoreLocal _ -> {
        rowsMayDiverge |= variation.differByRow(operands);
        yield variation.areUniform(operands);
      }
      default -> variation.areUniform(operands);
    };
  }

  private boolean admitExit(BasicBlock block) {
    if (block.exit() instanceof Exit.Branch branch) {
      rowsMayDiverge |= variation.differByRow(branch.operands());
      if (variation.isVector(branch.condition())) {
        mayDiverge = true;
        return variation.mayStopAtEnd(block);
      }
    }
    return !(block.exit() instanceof Exit.Fail) || variation.mayStopAtEnd(block);
  }

  /** Neighbouring columns must touch neighbouring elements. */
  private boolean admitAccess(ArraySlot array, List<Value> indices) {
    operations++;
    use(array.element().type());
    narrowestBytes = Math.min(narrowestBytes, array.element().partBytes());
    for (int axis = 0; axis < array.rank(); axis++) {
      if (variation.slope(indices.get(axis)) != (axis == array.unitAxis() ? 1 : 0)) {
        return false;
      }
    }
    return array.unitAxis() >= 0 && array.element().parts() == 1;
  }

  private boolean admitVector(Compute compute) {
    operations++;
    Type from = compute.operand(0).type();
    Type to = compute.result().type();
    use(to);
    if (goesThroughInts(compute)) {
      use(Type.INT);
      return variation.mayStopAt(compute);
    }
    for (Value operand : compute.operands()) {
      if (!variation.isUniform(operand)) {
        use(operand.type());
      }
    }
    if (Expressions.isComparison(compute.operator())) {
      maskType = from;
    }
    return switch (compute.operator()) {
      case FLOOR, CEIL, RINT -> {
        operations += Rounding.OPERATIONS;
        yield true;
      }
      case DIVIDE -> to.isFloating();
      case CAST ->
          !(from == Type.LONG && to.isFloating()) && !(from.isFloating() && to == Type.LONG);
      case REMAINDER, LEADING_ZEROS, TRAILING_ZEROS, BIT_COUNT -> false;
      default -> compute.operator().isExact() || compute.operator() == Operator.DEVICE_RSQRT;
    };
  }

  /**
   * Few processors convert vectors of longs to floating ones, but a coordinate is mostly an int.
   */
  boolean goesThroughInts(Compute compute) {
    return compute.operator() == Operator.CAST
        && compute.operand(0).type() == Type.LONG
        && !variation.isVector(compute.operand(0))
        && compute.result().type().isFloating();
  }

  private void use(Type type) {
    if (type != Type.BOOL) {
      widestBytes = Math.max(widestBytes, type.byteSize());
      narrowestBytes = Math.min(narrowestBytes, type.byteSize());
    }
  }
}
