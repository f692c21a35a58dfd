package dev.ferry.compiler.c;

import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Instruction.Line;
import dev.ferry.compiler.ir.Instruction.Load;
import dev.ferry.compiler.ir.Instruction.Store;
import dev.ferry.compiler.ir.Program;
import java.util.ArrayList;
import java.util.List;

/**
 * Four short items for each work item, which take each step in turn. One short item does not have
 * enough loads under way to keep a GPU's memory busy.
 *
 * <p>Neighbouring work items still do neighbouring items. The items of a quartet follow each other
 * along the slowest axis, where a stencil's share loads, or lie a work-group apart if there is no
 * other axis.
 *
 * @param quartet the C of a whole quartet
 */
record Quartets(List<Integer> axes, String quartet) implements Geometry {
  private static final int SIZE = 4;
  private static final int GROUP_SIZE = 256;

  /** Longer items keep the GPU busy by themselves. */
  private static final int MAX_STEPS = 100;

  /** With fewer items in a plane, neighbouring work items would touch scattered elements. */
  private static final int MIN_PLANE = 32;

  /** Returns whether an item is a short line of arithmetic, loads and stores. */
  static boolean suit(Program program) {
    Function entry = program.entry();
    return entry.blocks().size() == 1
        && entry.size() <= MAX_STEPS
        && program.faults().isEmpty()
        && entry.instructions().stream()
            .allMatch(
                it ->
                    it instanceof Compute
                        || it instanceof Load
                        || it instanceof Store
                        || it instanceof Line);
  }

  static Quartets of(Program program, List<Integer> axes, Frame frame) {
    List<String> prefixes = new ArrayList<>();
    StringBuilder starts = new StringBuilder();
    for (int item = 0; item < SIZE; item++) {
      prefixes.add("item" + item + "_");
      for (int axis : axes) {
        starts.append(
            "%s%s = at%s + %s;\n"
                .formatted(
                    prefixes.getLast(),
                    program.entry().parameters().get(axis),
                    axis,
                    axis == axes.getFirst() ? item * step(axes) : 0));
      }
    }
    String steps = Statements.interleaved(program.entry(), frame, prefixes);
    return new Quartets(axes, frame.takeDeclarations() + starts + steps);
  }

  /** Returns how far apart a quartet's items are, along the slowest axis. */
  private static int step(List<Integer> axes) {
    return axes.size() == 1 ? GROUP_SIZE : 1;
  }

  @Override
  public String around(String item, Scalars scalars) {
    String at = "at" + axes.getFirst();
    String span = axes.size() == 1 ? "" + SIZE * GROUP_SIZE : scalars.add("planes", this::span);
    String first =
        axes.size() == 1
            ? "%1$s += (%1$s & -%2$s) * %3$s;".formatted(at, GROUP_SIZE, SIZE - 1)
            : "%s *= %s;".formatted(at, span);
    String items =
        """
        %1$s
        int64_t to = %2$s + %3$s < %4$s ? %2$s + %3$s : %4$s;
        if (%2$s + %5$s < to) {
        %6$s} else for (; %2$s < to; %2$s += %7$s) %8$s"""
            .formatted(
                first,
                at,
                span,
                scalars.extent(axes.getFirst()),
                (SIZE - 1) * step(axes),
                quartet,
                step(axes),
                item);
    return new Elements(axes).around(items, scalars);
  }

  /** Returns how many planes a work item's items lie in. */
  private long span(Launch launch) {
    return plane(launch) < MIN_PLANE ? 1 : SIZE;
  }

  private long plane(Launch launch) {
    return launch.items() / launch.words()[axes.getFirst()];
  }

  @Override
  public long workItems(Launch launch) {
    long extent = launch.words()[axes.getFirst()];
    if (axes.size() > 1) {
      return Math.ceilDiv(extent, span(launch)) * plane(launch);
    }
    int tile = SIZE * GROUP_SIZE;
    return extent / tile * GROUP_SIZE + Math.min(extent % tile, GROUP_SIZE);
  }
}
