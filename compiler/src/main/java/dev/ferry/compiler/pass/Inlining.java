package dev.ferry.compiler.pass;

import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Call;
import dev.ferry.compiler.ir.Instruction.Line;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replaces each call of a small function by its code, where the other passes can see it. */
final class Inlining extends Rewriter {
  private static final int SMALL = 80;

  private int room;
  private @Nullable Line line;

  Inlining(Function source) {
    super(source);
    room = Program.MAX_FUNCTION_SIZE / 4;
  }

  @Override
  List<Value> copyInstruction(Instruction instruction) {
    line = instruction instanceof Line next ? next : line;
    if (!(instruction instanceof Call call) || call.callee().size() > Math.min(SMALL, room)) {
      return super.copyInstruction(instruction);
    }
    room -= call.callee().size();
    List<Value> results = Passes.inline(call.callee(), map(call.operands()), code);
    if (line != null) {
      code.add(line);
    }
    return results;
  }
}
