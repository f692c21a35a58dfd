package dev.ferry.compiler.pass;

import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Clear;
import dev.ferry.compiler.ir.Instruction.LoadLocal;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Replaces a read of a local array by the value that was last written there, where that is known.
 * The array that Java makes for the indices of {@code get} is then never read, and goes.
 */
final class LocalForwarding extends Rewriter {
  private final Map<LocalArray, Integer> readsToCome = new HashMap<>();
  private final Map<BasicBlock, Map<LocalArray, Map<Value, Value>>> knownAfter = new HashMap<>();

  /** For each array, the values at constant indices. The inner maps never change. */
  private Map<LocalArray, Map<Value, Value>> known = new HashMap<>();

  LocalForwarding(Function source) {
    super(source);
    for (Instruction instruction : source.instructions()) {
      if (instruction instanceof LoadLocal load) {
        readsToCome.put(load.array(), readsToCome.getOrDefault(load.array(), 0) + 1);
      }
    }
  }

  @Override
  void copyInstructions(BasicBlock block) {
    Map<LocalArray, Map<Value, Value>> common = null;
    for (BasicBlock before : block.predecessors()) {
      if (knownAfter.get(before) instanceof Map<LocalArray, Map<Value, Value>> there) {
        common = common == null ? new HashMap<>(there) : common;
        common.entrySet().retainAll(there.entrySet());
      }
    }
    known = common == null || block.isLoopHeader() ? new HashMap<>() : common;
    super.copyInstructions(block);
    knownAfter.put(block, known);
  }

  @Override
  List<Value> copyInstruction(Instruction instruction) {
    if (instruction instanceof Clear clear) {
      known.remove(clear.array());
    } else if (instruction instanceof StoreLocal store) {
      Map<Value, Value> old = known.remove(store.array());
      if (map(store.index()) instanceof Constant index && readsToCome.containsKey(store.array())) {
        Map<Value, Value> values = new HashMap<>(old == null ? Map.of() : old);
        values.put(index, map(store.value()));
        known.put(store.array(), values);
      }
    } else if (instruction instanceof LoadLocal load) {
      Value value = known.getOrDefault(load.array(), Map.of()).get(map(load.index()));
      if (readsToCome.merge(load.array(), -1, Integer::sum) == 0) {
        known.remove(load.array());
      }
      if (value != null) {
        return List.of(value);
      }
    }
    return super.copyInstruction(instruction);
  }
}
