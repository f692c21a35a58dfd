package dev.ferry.compiler.pass;

import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where each variable of a function gets its value. */
final class Definitions {
  private final @Nullable Instruction[] instructions;
  private final List<List<Value>> sources;

  Definitions(Function function) {
    instructions = new Instruction[function.variableCount()];
    sources = new ArrayList<>(Collections.nCopies(instructions.length, List.of()));
    for (BasicBlock block : function.blocks()) {
      for (int i = 0; i < block.parameters().size(); i++) {
        List<Value> arguments = new ArrayList<>();
        for (BasicBlock before : block.predecessors()) {
          arguments.add(before.exit().operands().get(i));
        }
        sources.set(block.parameters().get(i).id(), arguments);
      }
      for (Instruction instruction : block.instructions()) {
        for (Variable result : instruction.results()) {
          instructions[result.id()] = instruction;
          sources.set(result.id(), instruction.operands());
        }
      }
    }
  }

  /** Returns the instruction whose result a value is, if it is one's. */
  @Nullable Instruction of(Value value) {
    return value instanceof Variable variable ? instructions[variable.id()] : null;
  }

  /** Adds to {@code found} these values and all that they are made from. */
  void addWithSources(List<Value> values, Set<Value> found) {
    Deque<Value> unvisited = new ArrayDeque<>(values);
    while (!unvisited.isEmpty()) {
      Value value = unvisited.pop();
      if (found.add(value) && value instanceof Variable variable) {
        unvisited.addAll(sources.get(variable.id()));
      }
    }
  }
}
