package dev.ferry.compiler.c;

import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Clear;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Program;

/** Finds the loops in the C of one item, which has more of them than its IR shows. */
final class Loops {
  private Loops() {}

  /** Returns whether the C jumps backwards, as a return from a function does too. */
  static boolean occurIn(Program program) {
    Function entry = program.entry();
    return !program.functions().isEmpty()
        || entry.hasLoops()
        || entry.instructions().stream().anyMatch(Loops::isLoop);
  }

  private static boolean isLoop(Instruction instruction) {
    return instruction instanceof Clear
        || (instruction instanceof Compute it
            && it.operator() == Operator.REMAINDER
            && it.result().type().isFloating());
  }
}
