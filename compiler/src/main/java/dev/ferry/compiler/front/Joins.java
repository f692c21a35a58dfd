package dev.ferry.compiler.front;

import dev.ferry.compiler.front.Operand.Choice;
import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where ways through the code meet. A <i>pattern</i> is an operand that stands for what arrives by
 * any of them: each number in it that differs between them is a blank, which becomes a parameter of
 * the block.
 */
final class Joins {
  /** The operands with which one way arrives, at the open end of a block. */
  record Arrival(BasicBlock from, List<Operand> operands) {}

  private static final int BLANK = -1;

  private final Builder code;

  Joins(Builder code) {
    this.code = code;
  }

  /** Goes on where these ways meet, and returns what their operands are there. */
  List<Operand> join(List<Arrival> arrivals) {
    return enter(patternsOf(arrivals), arrivals);
  }

  static List<Operand> patternsOf(List<Arrival> arrivals) {
    List<Operand> patterns = arrivals.getFirst().operands();
    for (Arrival arrival : arrivals.subList(1, arrivals.size())) {
      patterns = widen(patterns, arrival.operands());
    }
    return patterns;
  }

  /** Goes on in a new block for these patterns, and returns them with their blanks filled. */
  List<Operand> enter(List<Operand> patterns, List<Arrival> arrivals) {
    List<Value> blanks = new ArrayList<>();
    for (Operand pattern : patterns) {
      addArguments(pattern, null, blanks);
    }
    BasicBlock block = code.newBlock(Builder.typesOf(blanks));
    for (Arrival arrival : arrivals) {
      jump(arrival, patterns, block);
    }
    code.moveTo(block);
    return fill(patterns, block.parameters().iterator());
  }

  /** Ends a way with a jump to a block that was made for {@code patterns}, which stand for it. */
  void jump(Arrival arrival, List<Operand> patterns, BasicBlock target) {
    code.moveTo(arrival.from());
    List<Value> arguments = new ArrayList<>();
    for (int i = 0; i < patterns.size(); i++) {
      addArguments(patterns.get(i), arrival.operands().get(i), arguments);
    }
    code.jump(target, arguments);
  }

  /** Returns patterns that also stand for {@code operands}. */
  static List<Operand> widen(List<Operand> patterns, List<Operand> operands) {
    List<Operand> wider = new ArrayList<>();
    for (int i = 0; i < patterns.size(); i++) {
      wider.add(widen(patterns.get(i), operands.get(i)));
    }
    return wider;
  }

  private static Operand widen(Operand pattern, Operand operand) {
    if (pattern == operand || pattern.equals(operand)) {
      return pattern;
    }
    if (pattern instanceof Primitive) {
      return blanked(pattern);
    }
    if (areAlike(pattern, operand)) {
      return pattern.withParts(widen(pattern.parts(), operand.parts()));
    }
    List<Operand> alternatives = new ArrayList<>(alternativesOf(blanked(pattern)));
    for (Operand other : alternativesOf(operand)) {
      int known = indexOfAlike(alternatives, other);
      if (known < 0) {
        alternatives.add(blanked(other));
      } else {
        alternatives.set(known, widen(alternatives.get(known), other));
      }
    }
    return new Choice(new Variable(Type.INT, BLANK), alternatives);
  }

  /** Returns a pattern in which every number is a blank. */
  static Operand blanked(Operand operand) {
    if (operand instanceof Primitive(Value value)) {
      return new Primitive(new Variable(value.type(), BLANK));
    }
    List<Operand> parts = new ArrayList<>();
    for (Operand part : operand.parts()) {
      parts.add(blanked(part));
    }
    return operand.withParts(parts);
  }

  /** Returns whether two references differ in their parts at most. */
  private static boolean areAlike(Operand a, Operand b) {
    return !(a instanceof Choice)
        && a.getClass() == b.getClass()
        && a.parts().size() == b.parts().size()
        && a.withParts(b.parts()).equals(b);
  }

  private static int indexOfAlike(List<Operand> candidates, Operand wanted) {
    for (int i = 0; i < candidates.size(); i++) {
      if (areAlike(candidates.get(i), wanted)) {
        return i;
      }
    }
    return -1;
  }

  private static List<Operand> alternativesOf(Operand operand) {
    return operand instanceof Choice choice ? choice.alternatives() : List.of(operand);
  }

  private static boolean isBlank(Value value) {
    return value instanceof Variable variable && variable.id() == BLANK;
  }

  /** Adds what {@code operand} has in each blank of {@code pattern}, or zeros if it is absent. */
  private void addArguments(Operand pattern, @Nullable Operand operand, List<Value> arguments) {
    if (pattern instanceof Primitive(Value value)) {
      if (isBlank(value)) {
        arguments.add(operand instanceof Primitive it ? it.value() : Constant.zero(value.type()));
      }
    } else if (operand != null && pattern instanceof Choice choice && isBlank(choice.selector())) {
      arguments.add(selectorIn(choice, operand));
      List<Operand> offered = alternativesOf(operand);
      for (Operand alternative : choice.alternatives()) {
        int index = indexOfAlike(offered, alternative);
        addArguments(alternative, index < 0 ? null : offered.get(index), arguments);
      }
    } else {
      List<Operand> parts = pattern.parts();
      for (int i = 0; i < parts.size(); i++) {
        addArguments(parts.get(i), operand == null ? null : operand.parts().get(i), arguments);
      }
    }
  }

  private Value selectorIn(Choice pattern, Operand operand) {
    List<Operand> offered = alternativesOf(operand);
    Value selector = Constant.of(indexOfAlike(pattern.alternatives(), offered.getFirst()));
    for (int i = 1; i < offered.size(); i++) {
      Value chosen = code.compute(Operator.EQUAL, ((Choice) operand).selector(), Constant.of(i));
      Value index = Constant.of(indexOfAlike(pattern.alternatives(), offered.get(i)));
      selector = code.compute(Operator.SELECT, chosen, index, selector);
    }
    return selector;
  }

  private static List<Operand> fill(List<Operand> patterns, Iterator<Variable> parameters) {
    List<Operand> filled = new ArrayList<>();
    for (Operand pattern : patterns) {
      filled.add(
          pattern instanceof Primitive(Value value) && isBlank(value)
              ? new Primitive(parameters.next())
              : pattern.withParts(fill(pattern.parts(), parameters)));
    }
    return filled;
  }
}
