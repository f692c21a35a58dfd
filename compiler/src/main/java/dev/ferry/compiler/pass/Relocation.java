package dev.ferry.compiler.pass;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Value;
import java.util.function.UnaryOperator;

/** Copies a function into a program that keeps its arrays and inputs in other places. */
public final class Relocation extends Rewriter {
  private final UnaryOperator<ArraySlot> arrays;
  private final UnaryOperator<Input> inputs;

  private Relocation(
      Function item, Builder code, UnaryOperator<ArraySlot> arrays, UnaryOperator<Input> inputs) {
    super(item, code);
    this.arrays = arrays;
    this.inputs = inputs;
  }

  /** Writes a copy of {@code item} where {@code code} is, for the same coordinates. */
  public static void append(
      Function item, Builder code, UnaryOperator<ArraySlot> arrays, UnaryOperator<Input> inputs) {
    var _ = new Relocation(item, code, arrays, inputs).copy(code.parameters());
  }

  @Override
  Value map(Value value) {
    return value instanceof Input input ? inputs.apply(input) : super.map(value);
  }

  @Override
  ArraySlot map(ArraySlot array) {
    return arrays.apply(array);
  }
}
