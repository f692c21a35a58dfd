package dev.ferry.compiler.pass;

import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Store;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the axis of a launch along which neighbouring items write neighbouring elements. */
public final class FastAxis {
  private FastAxis() {}

  /** Returns the one axis that the first telling store's unit stride follows, else the last. */
  public static int of(Function item) {
    List<Variable> coordinates = item.parameters();
    Definitions definitions = new Definitions(item);
    for (Instruction instruction : item.instructions()) {
      if (instruction instanceof Store store && store.array().unitAxis() >= 0) {
        Set<Value> sources = new HashSet<>();
        definitions.addWithSources(List.of(store.indices().get(store.array().unitAxis())), sources);
        sources.retainAll(coordinates);
        if (sources.size() == 1) {
          return coordinates.indexOf((Variable) sources.iterator().next());
        }
      }
    }
    return coordinates.size() - 1;
  }
}
