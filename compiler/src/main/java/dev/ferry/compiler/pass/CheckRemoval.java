package dev.ferry.compiler.pass;

import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Value;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Leaves out the checks that are proved for a launch. */
final class CheckRemoval extends Rewriter {
  private final Set<Instruction> removed = Collections.newSetFromMap(new IdentityHashMap<>());

  CheckRemoval(Function source, BitSet proven) {
    super(source);
    for (int place = proven.nextSetBit(0); place >= 0; place = proven.nextSetBit(place + 1)) {
      removed.add(source.instructions().get(place));
    }
  }

  @Override
  List<Value> copyInstruction(Instruction instruction) {
    return removed.contains(instruction) ? List.of() : super.copyInstruction(instruction);
  }
}
