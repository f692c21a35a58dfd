package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import org.jspecify.annotations.Nullable;

/** The computations that a printer may look into, and print again where they are used. */
final class Definitions {
  /** For a method that holds only a piece of a function, and so not every operand. */
  static final Definitions NONE = new Definitions(0);

  private final @Nullable Compute[] computes;

  private Definitions(int variableCount) {
    computes = new Compute[variableCount];
  }

  static Definitions of(Function function) {
    Definitions definitions = new Definitions(function.variableCount());
    for (Instruction instruction : function.instructions()) {
      if (instruction instanceof Compute compute) {
        definitions.computes[compute.result().id()] = compute;
      }
    }
    return definitions;
  }

  @Nullable Compute get(Value value) {
    return value instanceof Variable variable && variable.id() < computes.length
        ? computes[variable.id()]
        : null;
  }
}
