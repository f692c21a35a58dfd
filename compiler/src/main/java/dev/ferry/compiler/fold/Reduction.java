package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.LESS_OR_EQUAL;
import static dev.ferry.compiler.ir.Operator.SHIFT_LEFT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;

import dev.ferry.compiler.fold.FoldInputs.Word;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One level of a reduction (LAMBDA-5). Each item joins an aligned run of cells into one cell of the
 * next level.
 */
final class Reduction {
  private final FoldCode fold;
  private final boolean ofTerms;
  private final Subtrees subtrees;

  private Reduction(FoldCode fold, boolean ofTerms) {
    this.fold = fold;
    this.ofTerms = ofTerms;
    subtrees = new Subtrees(fold);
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
    fold.leave(subtrees.total(fold.op(SUBTRACT, fold.end, fold.start)), output);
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
    subtrees.add(fold.op(SUBTRACT, cell, fold.start), taken.getFirst(), Subtrees.valueOf(taken));
    return fold.advance(position, fold.op(SHIFT_LEFT, Constant.of(1L), taken.getFirst()));
  }

  /** Returns the level of the subtree of {@code width} cells, and then its value. */
  private List<Value> subtree(List<Value> position, int width) {
    Value level = Constant.of(Integer.numberOfTrailingZeros(width));
    return Subtrees.after(level, tree(position, 0, width));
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
}
