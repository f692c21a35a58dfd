package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.LESS_OR_EQUAL;
import static dev.ferry.compiler.ir.Operator.NOT;
import static dev.ferry.compiler.ir.Operator.SHIFT_LEFT;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;
import static dev.ferry.compiler.ir.Operator.TRAILING_ZEROS;

import dev.ferry.compiler.fold.FoldInputs.Word;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One level of a reduction (LAMBDA-5). Each item joins an aligned run of cells into one cell of the
 * next level. It counts them in binary, and keeps one finished subtree for each 1 in the count.
 */
final class Reduction {
  /** A run has fewer than 2 to this power cells. */
  private static final int LEVELS = Long.SIZE;

  private final FoldCode fold;
  private final Builder code;
  private final boolean ofTerms;
  private final List<LocalArray> subtrees = new ArrayList<>();

  private Reduction(FoldCode fold, boolean ofTerms) {
    this.fold = fold;
    this.ofTerms = ofTerms;
    code = fold.code;
    for (Type type : fold.types()) {
      subtrees.add(code.newLocalArray(type, LEVELS));
    }
  }

  /** Returns the program for the user's items. The last level also writes {@code output}. */
  static Program ofTerms(FoldCode fold, @Nullable Element output) {
    return new Reduction(fold, true).write(output);
  }

  /** Returns the program for the cells that an earlier level left. */
  static Program ofCells(FoldCode fold, @Nullable Element output) {
    return new Reduction(fold, false).write(output);
  }

  private Program write(@Nullable Element output) {
    fold.loop(
        ofTerms ? fold.positionOf(fold.start) : List.of(fold.start),
        position -> fold.op(LESS, position.getFirst(), fold.end),
        this::takeNext);
    List<Value> total = joinSubtrees();
    fold.workspace(Word.TARGET).set(fold.run, total);
    if (output != null) {
      Value isLastLevel = fold.op(EQUAL, Input.launchExtent(0), 1);
      fold.either(isLastLevel, () -> fold.output(output).set(Constant.of(0L), total), () -> {});
    }
    return fold.finish();
  }

  /** Takes a whole subtree in straight code where one fits, and else one cell. */
  private List<Value> takeNext(List<Value> position) {
    int width = fold.unrolling();
    Value cell = position.getFirst();
    Value fits =
        fold.op(
            AND,
            fold.op(EQUAL, fold.op(AND, fold.op(SUBTRACT, cell, fold.start), width - 1), 0),
            fold.op(
                AND,
                fold.op(LESS_OR_EQUAL, fold.op(ADD, cell, width), fold.end),
                fold.rowHas(position, Constant.of((long) width))));
    List<Value> taken =
        width == 1
            ? subtree(position, 1)
            : fold.choose(fits, () -> subtree(position, width), () -> subtree(position, 1));
    Value count = fold.op(SUBTRACT, cell, fold.start);
    List<Value> joined =
        fold.loop(
            taken,
            state -> isSet(count, state.getFirst()),
            state -> withLevel(fold.op(ADD, state.getFirst(), 1), joinTo(state)));
    for (int i = 0; i < subtrees.size(); i++) {
      code.add(new StoreLocal(subtrees.get(i), joined.getFirst(), joined.get(i + 1)));
    }
    return fold.advance(position, fold.op(SHIFT_LEFT, Constant.of(1L), taken.getFirst()));
  }

  /** Returns the level of the subtree of {@code width} cells, and then its value. */
  private List<Value> subtree(List<Value> position, int width) {
    return withLevel(Constant.of(Integer.numberOfTrailingZeros(width)), tree(position, 0, width));
  }

  private List<Value> tree(List<Value> position, long from, int width) {
    if (width > 1) {
      List<Value> left = tree(position, from, width / 2);
      return fold.combine(left, tree(position, from + width / 2, width / 2));
    }
    List<Value> leaf = fold.alongRow(position, Constant.of(from));
    if (ofTerms) {
      return fold.term(leaf);
    }
    fold.startCell(leaf.getFirst());
    return fold.workspace(Word.SOURCE).get(leaf.getFirst());
  }

  /** An odd last subtree is carried up, so the smallest ones are joined first. */
  private List<Value> joinSubtrees() {
    Value count = fold.op(SUBTRACT, fold.end, fold.start);
    List<Value> all =
        fold.loop(
            withLevel(withoutLowest(count), kept(code.compute(TRAILING_ZEROS, count))),
            state -> code.compute(NOT, fold.op(EQUAL, state.getFirst(), 0)),
            state -> {
              List<Value> left = kept(code.compute(TRAILING_ZEROS, state.getFirst()));
              return withLevel(withoutLowest(state.getFirst()), fold.combine(left, valueOf(state)));
            });
    return valueOf(all);
  }

  private List<Value> joinTo(List<Value> state) {
    return fold.combine(kept(state.getFirst()), valueOf(state));
  }

  private List<Value> kept(Value level) {
    return subtrees.stream().map(array -> code.load(array, level)).toList();
  }

  private Value isSet(Value count, Value level) {
    return fold.op(EQUAL, fold.op(AND, fold.op(SHIFT_RIGHT, count, level), 1), 1);
  }

  private Value withoutLowest(Value count) {
    return fold.op(AND, count, fold.op(SUBTRACT, count, 1));
  }

  private static List<Value> withLevel(Value level, List<Value> value) {
    return FoldCode.concat(List.of(level), value);
  }

  private static List<Value> valueOf(List<Value> state) {
    return state.subList(1, state.size());
  }
}
