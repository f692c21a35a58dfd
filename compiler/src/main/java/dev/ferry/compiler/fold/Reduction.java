package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.LESS_OR_EQUAL;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static dev.ferry.compiler.ir.Operator.SELECT;
import static dev.ferry.compiler.ir.Operator.SHIFT_LEFT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;

import dev.ferry.compiler.fold.FoldInputs.Word;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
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
  private final boolean inGroups;
  private final Subtrees subtrees;

  private Reduction(FoldCode fold, boolean ofTerms, boolean inGroups) {
    this.inGroups = inGroups;
    this.fold = fold;
    this.ofTerms = ofTerms;
    subtrees = new Subtrees(fold);
  }

  /** Returns the program for the user's items. The last level also writes {@code output}. */
  static Program ofTerms(FoldCode fold, @Nullable Element output) {
    return new Reduction(fold, true, false).write(output);
  }

  /**
   * Returns the same with fewer steps between subtrees, which is faster on the JVM. It puts some
   * joins off, so the combiner must be one that cannot fail.
   */
  static Program ofTermsInGroups(FoldCode fold, @Nullable Element output) {
    return new Reduction(fold, true, true).write(output);
  }

  /** Returns the program for the cells that an earlier level left. */
  static Program ofCells(FoldCode fold, @Nullable Element output) {
    return new Reduction(fold, false, false).write(output);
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
    List<Value> taken =
        width == 1
            ? subtree(position, 1)
            : fold.choose(
                fits(position, width),
                () -> inGroups ? group(position, width) : subtree(position, width),
                () -> subtree(position, 1));
    Value count = fold.op(SUBTRACT, position.getFirst(), fold.start);
    subtrees.add(count, taken.getFirst(), Subtrees.valueOf(taken));
    return fold.advance(position, fold.op(SHIFT_LEFT, Constant.of(1L), taken.getFirst()));
  }

  /** Returns whether a subtree of {@code width} cells starts at a position, and is in one row. */
  private Value fits(List<Value> position, long width) {
    Value cell = position.getFirst();
    return fold.op(
        AND,
        fold.op(EQUAL, fold.op(AND, fold.op(SUBTRACT, cell, fold.start), width - 1), 0),
        fold.op(
            AND,
            fold.op(LESS_OR_EQUAL, fold.op(ADD, cell, width), fold.end),
            fold.rowHas(position, Constant.of(width))));
  }

  /** Returns the level of the subtree of {@code width} cells, and then its value. */
  private List<Value> subtree(List<Value> position, int width) {
    return Subtrees.after(levelOf(width), tree(position, 0, width));
  }

  /**
   * Does as {@link #subtree}, but for {@code width} of them where they fit. One loop serves both
   * cases, since HotSpot would not inline the accesses of a second copy of the terms.
   */
  private List<Value> group(List<Value> position, int width) {
    List<LocalArray> parts =
        fold.types().stream().map(type -> fold.code.newLocalArray(type, width)).toList();
    Value isWhole = fits(position, (long) width * width);
    fold.forEach(
        Constant.of(0),
        fold.code.compute(SELECT, isWhole, Constant.of(width), Constant.of(1)),
        part -> {
          Value distance = fold.op(MULTIPLY, fold.code.cast(part, Type.LONG), width);
          List<Value> value = tree(fold.alongRow(position, distance), 0, width);
          for (int i = 0; i < value.size(); i++) {
            fold.code.add(new StoreLocal(parts.get(i), part, value.get(i)));
          }
        });
    return fold.choose(
        isWhole,
        () -> Subtrees.after(levelOf(width * width), joined(parts, 0, width)),
        () -> Subtrees.after(levelOf(width), joined(parts, 0, 1)));
  }

  private List<Value> joined(List<LocalArray> parts, int from, int count) {
    return count == 1
        ? parts.stream().map(array -> fold.code.load(array, Constant.of(from))).toList()
        : fold.combine(joined(parts, from, count / 2), joined(parts, from + count / 2, count / 2));
  }

  private static Value levelOf(int width) {
    return Constant.of(Integer.numberOfTrailingZeros(width));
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
