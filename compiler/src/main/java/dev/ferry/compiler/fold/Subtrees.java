package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LEADING_ZEROS;
import static dev.ferry.compiler.ir.Operator.NOT;
import static dev.ferry.compiler.ir.Operator.SHIFT_LEFT;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;
import static dev.ferry.compiler.ir.Operator.TRAILING_ZEROS;

import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The part of the tree that a run has built. It counts the leaves in binary, and keeps one finished
 * subtree for each 1 in the count.
 */
final class Subtrees {
  /** A run has fewer than 2 to this power leaves. */
  private static final int LEVELS = Long.SIZE;

  private final FoldCode fold;
  private final Builder code;
  private final List<LocalArray> arrays = new ArrayList<>();

  Subtrees(FoldCode fold) {
    this.fold = fold;
    code = fold.code;
    for (Type type : fold.types()) {
      arrays.add(code.newLocalArray(type, LEVELS));
    }
  }

  /** Adds a subtree of 2 to the power {@code level} leaves, after {@code count} others. */
  void add(Value count, Value level, List<Value> value) {
    List<Value> joined =
        fold.loop(
            after(level, value),
            state -> isSet(count, state.getFirst()),
            state ->
                after(
                    fold.op(ADD, state.getFirst(), 1),
                    fold.combine(kept(state.getFirst()), valueOf(state))));
    for (int i = 0; i < arrays.size(); i++) {
      code.add(new StoreLocal(arrays.get(i), joined.getFirst(), joined.get(i + 1)));
    }
  }

  /** Returns the tree of them all. An odd last one is carried up, so the smallest join first. */
  List<Value> total(Value count) {
    return valueOf(
        fold.loop(
            after(withoutLowest(count), kept(code.compute(TRAILING_ZEROS, count))),
            this::hasMore,
            state -> {
              List<Value> left = kept(code.compute(TRAILING_ZEROS, state.getFirst()));
              return after(withoutLowest(state.getFirst()), fold.combine(left, valueOf(state)));
            }));
  }

  /** Returns their left fold, largest first. {@code first} joins that to what lies before it. */
  List<Value> prefix(Value count, UnaryOperator<List<Value>> first) {
    return valueOf(
        fold.loop(
            after(withoutHighest(count), first.apply(kept(highest(count)))),
            this::hasMore,
            state -> {
              List<Value> right = kept(highest(state.getFirst()));
              return after(withoutHighest(state.getFirst()), fold.combine(valueOf(state), right));
            }));
  }

  private List<Value> kept(Value level) {
    return arrays.stream().map(array -> code.load(array, level)).toList();
  }

  private Value hasMore(List<Value> state) {
    return code.compute(NOT, fold.op(EQUAL, state.getFirst(), 0));
  }

  private Value isSet(Value count, Value level) {
    return fold.op(EQUAL, fold.op(AND, fold.op(SHIFT_RIGHT, count, level), 1), 1);
  }

  private Value withoutLowest(Value count) {
    return fold.op(AND, count, fold.op(SUBTRACT, count, 1));
  }

  private Value highest(Value count) {
    return fold.op(SUBTRACT, Constant.of(LEVELS - 1), code.compute(LEADING_ZEROS, count));
  }

  private Value withoutHighest(Value count) {
    return fold.op(SUBTRACT, count, fold.op(SHIFT_LEFT, Constant.of(1L), highest(count)));
  }

  /** Returns the state of a loop: a number, and then a value. */
  static List<Value> after(Value number, List<Value> value) {
    return FoldCode.concat(List.of(number), value);
  }

  static List<Value> valueOf(List<Value> state) {
    return state.subList(1, state.size());
  }
}
