package dev.ferry.compiler.pass;

import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Exit.Jump;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Clear;
import dev.ferry.compiler.ir.Instruction.LoadLocal;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Leaves out what neither an array, a fault, a branch nor a result depends on. */
final class DeadCode extends Rewriter {
  private final Set<Value> needed = new HashSet<>();
  private final Set<LocalArray> read = new HashSet<>();

  DeadCode(Function source) {
    super(source);
    Definitions definitions = new Definitions(source);
    for (BasicBlock block : source.blocks()) {
      if (!(block.exit() instanceof Jump)) {
        definitions.addWithSources(block.exit().operands(), needed);
      }
    }
    for (int before = -1; before < needed.size() + read.size(); ) {
      before = needed.size() + read.size();
      for (Instruction instruction : source.instructions().reversed()) {
        if (isLive(instruction)) {
          definitions.addWithSources(instruction.operands(), needed);
          if (instruction instanceof LoadLocal load) {
            read.add(load.array());
          }
        }
      }
    }
  }

  private boolean isLive(Instruction instruction) {
    if (instruction instanceof StoreLocal store) {
      return read.contains(store.array());
    } else if (instruction instanceof Clear clear) {
      return read.contains(clear.array());
    }
    return instruction.results().isEmpty() || needed.contains(instruction.results().getFirst());
  }

  @Override
  boolean isNeeded(Variable parameter) {
    return needed.contains(parameter);
  }

  @Override
  List<Value> copyInstruction(Instruction instruction) {
    return isLive(instruction) ? super.copyInstruction(instruction) : List.of();
  }
}
