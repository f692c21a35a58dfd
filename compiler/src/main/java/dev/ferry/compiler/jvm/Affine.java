package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;

/** A LONG, taken apart into a constant and multiples of other values. All of it wraps alike. */
final class Affine {
  /** How many operators are looked into, which bounds what is printed for one index. */
  private static final int MAX_OPERATORS = 6;

  record Term(Value value, long factor) {}

  private final Definitions definitions;
  private final List<Term> terms = new ArrayList<>();
  private long constant;
  private int operators;

  Affine(Value value, Definitions definitions) {
    this.definitions = definitions;
    add(value, 1);
  }

  List<Term> terms() {
    return terms;
  }

  long constant() {
    return constant;
  }

  private void add(Value value, long factor) {
    if (value instanceof Constant known) {
      constant += known.word() * factor;
    } else if (!(definitions.get(value) instanceof Compute compute
        && operators++ < MAX_OPERATORS
        && addOperands(compute, factor))) {
      terms.add(new Term(value, factor));
    }
  }

  private boolean addOperands(Compute compute, long factor) {
    Value first = compute.operand(0);
    Value last = compute.operands().getLast();
    switch (compute.operator()) {
      case ADD -> {
        add(first, factor);
        add(last, factor);
      }
      case SUBTRACT -> {
        add(first, factor);
        add(last, -factor);
      }
      case MULTIPLY -> {
        if (last instanceof Constant known) {
          add(first, factor * known.word());
        } else if (first instanceof Constant known) {
          add(last, factor * known.word());
        } else {
          return false;
        }
      }
      default -> {
        return false;
      }
    }
    return true;
  }
}
