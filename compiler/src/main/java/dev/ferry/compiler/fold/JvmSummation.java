package dev.ferry.compiler.fold;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction.Store;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.SumWords;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.pass.Passes;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;

/**
 * A sum for the JVM, whose items only {@linkplain Program#summing hand over} their terms. It leaves
 * the {@link SumWords} of doubles, whatever the terms' type.
 */
final class JvmSummation {
  private JvmSummation() {}

  static Program program(String name, Function term, FoldInputs inputs) {
    int rank = term.parameters().size();
    Builder code = new Builder(name, Collections.nCopies(rank, Type.LONG));
    List<Value> coordinates = List.copyOf(code.parameters());
    Value value = Passes.inline(term, coordinates, code).getFirst();
    ArraySlot terms = inputs.terms(value.type().isInteger() ? Element.LONG : Element.DOUBLE);
    Value row = rank == 1 ? Constant.of(0L) : coordinates.get(rank - 2);
    Value widened = code.cast(value, terms.element().type());
    code.add(new Store(terms, List.of(row, coordinates.getLast()), 0, widened));
    code.end(new Exit.Return(List.of()));
    Function entry = Passes.withoutChecks(code.finish(List.of()), new BitSet());
    return term.mayReturn() ? Program.summing(entry, terms) : new Program(entry, rank - 1);
  }
}
