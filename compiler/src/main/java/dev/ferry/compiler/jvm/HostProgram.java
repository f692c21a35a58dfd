package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Program;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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

  /** Loading the Vector API takes longer than this many items do without it. */
  static final long ITEMS_BEFORE_VECTORS = 4096;

  final Program program;
  final Symbols symbols;
  final Axes axes;
  final MemorySegment memory;
  final List<ArraySlot> onlyAddedTo;
  final @Nullable ArraySlot terms;

  /** The instructions that one item runs, if each loop goes round once. */
  final long cost;

  private final boolean hasLoops;
  private final Loops[] scalar;
  private volatile Loops @Nullable [] all;

  /** The items so far, until there are enough for vectors. A lost update only delays those. */
  private long items;

  private HostProgram(Unit unit, @Nullable ArraySlot terms) {
    this.terms = terms;
    memory = unit.printed.memory;
    program = unit.program;
    symbols = unit.symbols;
    axes = Axes.of(program);
    onlyAddedTo = Tallies.onlyAddedTo(program);
    ScalarPrinter.print(unit);
    scalar = new Loops[] {unit.printed.define(1, 1)};
    Map<Function, Long> costs = new HashMap<>();
    for (Function function : program.functions()) {
      costs.put(function, costOf(function, costs));
    }
    cost = costOf(program.entry(), costs);
    hasLoops = program.entry().hasLoops();
  }

  /** Prints and loads a program. {@code memory} starts at {@link #ORIGIN}, and has no end. */
  public static HostProgram of(Program program, MemorySegment memory) {
    return new HostProgram(unitOf(program, program.fastAxis(), memory), program.terms());
  }

  /** Prints and loads a program that runs in row-major order, and tells a {@link Tracer}. */
  public static HostProgram traced(Program program, MemorySegment memory) {
    Unit unit = unitOf(program, program.rank() - 1, memory);
    unit.trace();
    return new HostProgram(unit, program.terms());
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
    Loops[] loops = all;
    if (loops == null) {
      items += words[0] * words[1] * words[2];
      loops = items < ITEMS_BEFORE_VECTORS || tracer != null ? scalar : addVectors();
    }
    return new Sweep(this, loops, words, addresses, weight, tracer);
  }

  /** Returns all the loops that it can have, those with the largest steps first. */
  synchronized Loops[] addVectors() {
    Loops[] known = all;
    if (known != null) {
      return known;
    }
    List<Loops> loops = new ArrayList<>();
    int vectorBytes = VectorApi.link();
    if (vectorBytes > 0) {
      VectorPlan plan = new VectorPlan(program);
      for (VectorPlan.Shape shape : plan.shapes(vectorBytes)) {
        Unit unit = new Unit(program, symbols, memory);
        PrintedClass.Method method = VectorPrinter.method(unit, plan, shape);
        if (method.isCompilable()) {
          unit.printed.add(method);
          ScalarPrinter.printCallees(unit);
          loops.add(unit.printed.define(shape.rows(), shape.width()));
        }
      }
    }
    loops.add(scalar[0]);
    known = loops.toArray(new Loops[0]);
    all = known;
    return known;
  }
}
