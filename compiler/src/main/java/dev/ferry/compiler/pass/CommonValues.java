package dev.ferry.compiler.pass;

import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Call;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Leaves out a computation that every way to it has already made. */
final class CommonValues extends Rewriter {
  private record Made(int block, List<Value> results) {}

  /** For each block, the last one that every way to it passes through. */
  private final int[] dominators;

  private final Map<List<Object>, Made> made = new HashMap<>();
  private int block;

  CommonValues(Function source) {
    super(source);
    dominators = new int[source.blocks().size()];
    for (BasicBlock each : source.blocks().subList(1, dominators.length)) {
      int dominator = each.predecessors().getFirst().index();
      for (BasicBlock before : each.predecessors()) {
        dominator = before.index() < each.index() ? common(dominator, before.index()) : dominator;
      }
      dominators[each.index()] = dominator;
    }
  }

  private int common(int first, int second) {
    int a = first;
    int b = second;
    while (a != b) {
      if (a > b) {
        a = dominators[a];
      } else {
        b = dominators[b];
      }
    }
    return a;
  }

  @Override
  void copyInstructions(BasicBlock next) {
    block = next.index();
    super.copyInstructions(next);
  }

  @Override
  List<Value> copyInstruction(Instruction instruction) {
    List<Object> key = new ArrayList<>(map(instruction.operands()));
    if (instruction instanceof Compute compute) {
      key.add(compute.operator());
      key.add(compute.result().type());
    } else if (instruction instanceof Call call) {
      key.add(call.callee());
    } else {
      return super.copyInstruction(instruction);
    }
    Made earlier = made.get(key);
    if (earlier == null || common(earlier.block(), block) != earlier.block()) {
      earlier = new Made(block, super.copyInstruction(instruction));
      made.put(key, earlier);
    }
    return earlier.results();
  }
}
