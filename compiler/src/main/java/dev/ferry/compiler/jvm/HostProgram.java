package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Program;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A program as loaded classes. Several threads may use it at once. It does not refer to the {@link
 * Program} that it was made from, so it can be the value of that weak key.
 */
public final class HostProgram {
  /**
   * The address at which the segment of all memory starts. It is negative, so that an offset in it
   * stays positive when it is computed from a row's start that lies before the array.
   */
  public static final long ORIGIN = -(1L << 30);

  final Program program;
  final Symbols symbols;
  final Axes axes;

  /** The instructions that one item runs, if each loop goes round once. */
  final long cost;

  private final boolean hasLoops;
  private final Loops[] scalar;

  private HostProgram(Unit unit) {
    program = unit.program;
    symbols = unit.symbols;
    axes = Axes.of(program);
    ScalarPrinter.print(unit);
    scalar = new Loops[] {unit.printed.define(1, 1)};
    Map<Function, Long> costs = new HashMap<>();
    boolean loops = hasLoops(program.entry());
    for (Function function : program.functions()) {
      costs.put(function, costOf(function, costs));
      loops |= hasLoops(function);
    }
    cost = costOf(program.entry(), costs);
    hasLoops = loops;
  }

  /** Prints and loads a program. {@code memory} starts at {@link #ORIGIN}, and has no end. */
  public static HostProgram of(Program program, MemorySegment memory) {
    return new HostProgram(unitOf(program, program.fastAxis(), memory));
  }

  /** Prints and loads a program that runs in row-major order, and tells a {@link Tracer}. */
  public static HostProgram traced(Program program, MemorySegment memory) {
    Unit unit = unitOf(program, program.rank() - 1, memory);
    unit.trace();
    return new HostProgram(unit);
  }

  /** Returns the class file that runs a program one item at a time, for {@code javap}. */
  public static byte[] classFile(Program program) {
    Unit unit = unitOf(program, program.fastAxis(), MemorySegment.NULL);
    ScalarPrinter.print(unit);
    return unit.printed.toBytes();
  }

  private static Unit unitOf(Program program, int fastAxis, MemorySegment memory) {
    Program copy = new Program(program.entry(), fastAxis);
    return new Unit(copy, new Symbols(copy), memory);
  }

  private static long costOf(Function function, Map<Function, Long> callees) {
    long cost = function.size();
    for (Instruction instruction : function.instructions()) {
      if (instruction instanceof Instruction.Call call) {
        cost += callees.getOrDefault(call.callee(), 0L);
      }
    }
    return Math.min(cost, Integer.MAX_VALUE);
  }

  static boolean hasLoops(Function function) {
    for (BasicBlock block : function.blocks()) {
      if (block.isLoopHeader()) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether it has loops, so that only running an item shows how long that takes. */
  public boolean hasLoops() {
    return hasLoops;
  }

  /**
   * Returns a launch of at least one item, of which nothing has run.
   *
   * @param words the program's inputs by index
   * @param addresses the offset in memory of each array's first element, by its slot's index
   * @param weight how many of the user's items one item does the work of
   * @param tracer what a traced program tells, and null for any other
   */
  public Sweep sweep(long[] words, long[] addresses, long weight, @Nullable Tracer tracer) {
    return new Sweep(this, scalar, words, addresses, weight, tracer);
  }
}
