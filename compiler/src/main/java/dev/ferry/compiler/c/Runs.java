package dev.ferry.compiler.c;

import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Instruction.Line;
import dev.ferry.compiler.ir.Instruction.Load;
import dev.ferry.compiler.ir.Instruction.Store;
import dev.ferry.compiler.ir.Program;
import java.util.List;

/**
 * A run of neighbouring items for each work-group. A CPU's driver gives a whole group to one core,
 * so its first work item does the run, in plain loops, and the others do nothing.
 *
 * @param itemCost roughly how many steps one item of the launch takes
 * @param hasLoops whether it may take any number more, so that it is worth a core of its own
 * @param hint what comes before the innermost loop
 */
record Runs(List<Integer> axes, long itemCost, boolean hasLoops, String hint) implements Geometry {
  /** The steps that are worth waking another core for. */
  private static final long CORE_COST = 1 << 17;

  /** The steps beside which a group's idle work items cost nothing. More runs balance the load. */
  private static final long RUN_COST = 1 << 21;

  /** The steps that are assumed for each of the user's items, where an item does several. */
  private static final long TERM_COST = 16;

  /** The rounds that are assumed for an item's loops. */
  private static final long ROUNDS = 256;

  private static final int GROUP_SIZE = 256;
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int MAX_RUNS_A_CORE = 256;

  /** Long runs start on a cache line of their own. */
  private static final int ALIGNMENT = 64;

  /** It saves a test, for each row, of whether the arrays overlap. */
  private static final String INDEPENDENT =
      """
      #ifdef __clang__
      #pragma clang loop vectorize(assume_safety)
      #endif
      """;

  static Runs of(Program program, List<Integer> axes) {
    boolean hasLoops = Loops.occurIn(program);
    long cost = program.entry().size() * (hasLoops ? ROUNDS : 1);
    String hint = !hasLoops && onlyLoadsThenStores(program.entry()) ? INDEPENDENT : "";
    return new Runs(axes, cost, hasLoops, hint);
  }

  /**
   * Told that items are independent, LLVM may also reorder the accesses of one. These it cannot.
   */
  private static boolean onlyLoadsThenStores(Function entry) {
    List<Instruction> effects =
        entry.instructions().stream()
            .filter(it -> !(it instanceof Compute || it instanceof Line))
            .dropWhile(Load.class::isInstance)
            .toList();
    return entry.blocks().size() == 1 && effects.size() == 1 && effects.getFirst() instanceof Store;
  }

  @Override
  public String around(String item, Scalars scalars) {
    String run = scalars.add("run", this::runLength);
    List<String> extents = axes.stream().map(scalars::extent).toList();
    String start =
        """
        if ((uint64_t) i %% %1$s != 0) return;
        int64_t from = i / %1$s * %2$s, left = %3$s - from;
        left = left < %2$s ? left : %2$s;
        """
            .formatted(GROUP_SIZE, run, String.join(" * ", extents));
    String row =
        hint
            + "for (int64_t at%1$s = from; at%1$s < to; at%1$s++) %2$s"
                .formatted(axes.getLast(), item);
    if (axes.size() == 1) {
      return start + "int64_t to = from + left;\n" + row;
    }
    int middle = axes.get(axes.size() - 2);
    String rows = "int64_t at%s = from / %s;\n".formatted(middle, extents.getLast());
    String nextRow = "at%s++;".formatted(middle);
    if (axes.size() == 3) {
      Object[] names = {axes.getFirst(), middle, extents.get(1)};
      rows += "int64_t at%1$s = at%2$s / %3$s;\nat%2$s %%= %3$s;\n".formatted(names);
      nextRow = "if (++at%2$s == %3$s) at%2$s = 0, at%1$s++;".formatted(names);
    }
    return start
        + rows
        + """
        for (from %%= %1$s; left > 0; from = 0) {
        int64_t to = left < %1$s - from ? from + left : %1$s;
        left -= to - from;
        %2$s%3$s
        }
        """
            .formatted(extents.getLast(), row, nextRow);
  }

  private long runLength(Launch launch) {
    double cost =
        (double) launch.items() * (double) Math.max(itemCost, TERM_COST * launch.weight());
    long cores = hasLoops ? CORES : Math.clamp((long) (cost / CORE_COST), 1, CORES);
    long runs = cores * Math.clamp((long) (cost / RUN_COST) / CORES, 1, MAX_RUNS_A_CORE);
    long length = Math.ceilDiv(launch.items(), runs);
    return length < 16 * ALIGNMENT ? length : (length + ALIGNMENT - 1) & -ALIGNMENT;
  }

  @Override
  public long workItems(Launch launch) {
    return (launch.items() - 1) / runLength(launch) * GROUP_SIZE + 1;
  }
}
