package dev.ferry.compiler.pass;

import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Exit.Branch;
import dev.ferry.compiler.ir.Exit.Jump;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Instruction.Line;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Replaces short branches that only compute by computing both ways and selecting, so that
 * neighbouring items can run in step.
 */
final class Selection extends Rewriter {
  private static final int MAX_INSTRUCTIONS = 32;

  /** When an item goes to a block by one way, and with what. */
  private record Way(Value condition, List<Value> arguments) {}

  Selection(Function source) {
    super(source);
  }

  @Override
  void copyExit(BasicBlock start) {
    List<BasicBlock> region = start.exit() instanceof Branch ? regionAfter(start) : List.of();
    if (region.isEmpty()) {
      super.copyExit(start);
      return;
    }
    Map<BasicBlock, List<Way>> ways = new HashMap<>();
    leave(start, Constant.of(true), ways);
    for (BasicBlock block : region.subList(0, region.size() - 1)) {
      Way merged = merge(requireNonNull(ways.get(block)));
      define(block.parameters(), merged.arguments());
      copyInstructions(block);
      leave(block, merged.condition(), ways);
    }
    arrive(region.getLast(), merge(requireNonNull(ways.get(region.getLast()))).arguments());
  }

  /** Returns the blocks up to the one where all ways meet, or none if they do more than compute. */
  private static List<BasicBlock> regionAfter(BasicBlock start) {
    List<BasicBlock> region = new ArrayList<>();
    TreeMap<Integer, BasicBlock> ahead = new TreeMap<>();
    int instructions = 0;
    for (BasicBlock block = start; ; ) {
      for (BasicBlock next : block.exit().successors()) {
        ahead.put(next.index(), next);
      }
      block = ahead.pollFirstEntry().getValue();
      region.add(block);
      if (ahead.isEmpty()) {
        return region;
      }
      for (Instruction instruction : block.instructions()) {
        instructions += instruction instanceof Line ? 0 : isHarmless(instruction) ? 1 : 1000;
      }
      boolean isEnclosed = block.index() > start.index() && !block.isLoopHeader();
      for (BasicBlock before : block.predecessors()) {
        isEnclosed &= before == start || region.contains(before);
      }
      if (!isEnclosed || block.exit().successors().isEmpty() || ++instructions > MAX_INSTRUCTIONS) {
        return List.of();
      }
    }
  }

  /** The branch may be what keeps a divisor from being 0. */
  private static boolean isHarmless(Instruction instruction) {
    return instruction instanceof Compute compute
        && switch (compute.operator()) {
          case DIVIDE ->
              compute.result().type().isFloating() || compute.operand(1) instanceof Constant;
          case REMAINDER ->
              compute.result().type().isInteger() && compute.operand(1) instanceof Constant;
          default -> compute.operator().isExact();
        };
  }

  private void leave(BasicBlock block, Value condition, Map<BasicBlock, List<Way>> ways) {
    if (block.exit() instanceof Branch branch) {
      Value holds = map(branch.condition());
      Value fails = code.compute(Operator.NOT, holds);
      add(ways, branch.ifTrue(), new Way(code.compute(Operator.AND, condition, holds), List.of()));
      add(ways, branch.ifFalse(), new Way(code.compute(Operator.AND, condition, fails), List.of()));
    } else {
      add(ways, ((Jump) block.exit()).target(), new Way(condition, map(block.exit().operands())));
    }
  }

  private static void add(Map<BasicBlock, List<Way>> ways, BasicBlock target, Way way) {
    ways.computeIfAbsent(target, _ -> new ArrayList<>()).add(way);
  }

  private Way merge(List<Way> ways) {
    Value any = ways.getLast().condition();
    List<Value> values = new ArrayList<>(ways.getLast().arguments());
    for (Way way : ways.subList(0, ways.size() - 1)) {
      any = code.compute(Operator.OR, any, way.condition());
      for (int i = 0; i < values.size(); i++) {
        values.set(
            i,
            code.compute(Operator.SELECT, way.condition(), way.arguments().get(i), values.get(i)));
      }
    }
    return new Way(any, values);
  }
}
