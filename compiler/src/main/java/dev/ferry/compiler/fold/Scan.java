package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.NEGATE;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;

import dev.ferry.compiler.fold.FoldCode.Cells;
import dev.ferry.compiler.fold.FoldInputs.Word;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One level of a scan (LAMBDA-5), in place. On the way up, each cell becomes the largest aligned
 * subtree that ends there, within its run. On the way down, it is joined to the prefix before that.
 */
final class Scan {
  private Scan() {}

  /** Returns the way up: from the user's items to {@code output}, or else within the workspace. */
  static Program up(FoldCode fold, @Nullable Element output) {
    Cells cells = cells(fold, output);
    fold.loop(
        List.of(fold.start),
        position -> fold.op(LESS, position.getFirst(), fold.end),
        position -> {
          Value cell = position.getFirst();
          Value before = fold.op(SUBTRACT, cell, fold.start);
          fold.startCell(cell);
          List<Value> own = output == null ? cells.get(cell) : fold.term(position);
          List<Value> last =
              fold.loop(
                  FoldCode.concat(own, List.of(Constant.of(1L))),
                  state -> fold.op(LESS, Constant.of(0L), fold.op(AND, before, state.getLast())),
                  state -> {
                    Value width = state.getLast();
                    List<Value> left = cells.get(fold.op(SUBTRACT, cell, width));
                    return FoldCode.concat(
                        fold.combine(left, state.subList(0, own.size())),
                        List.of(fold.op(ADD, width, width)));
                  });
          cells.set(cell, last.subList(0, own.size()));
          return List.of(fold.op(ADD, cell, 1));
        });
    fold.workspace(Word.TARGET).set(fold.run, cells.get(fold.op(SUBTRACT, fold.end, 1)));
    return fold.finish();
  }

  /**
   * Returns the way down, for when the next level holds the prefix at the end of each whole run.
   */
  static Program down(FoldCode fold, @Nullable Element output) {
    Cells cells = cells(fold, output);
    Cells runs = fold.workspace(Word.TARGET);
    fold.loop(
        List.of(fold.start),
        position -> fold.op(LESS, position.getFirst(), fold.end),
        position -> {
          Value cell = position.getFirst();
          Value count = fold.op(ADD, cell, 1);
          Value width = fold.op(AND, count, fold.code.compute(NEGATE, count));
          Value before = fold.op(SUBTRACT, cell, width);
          fold.startCell(cell);
          Runnable join =
              () -> {
                List<Value> left =
                    fold.choose(
                        fold.op(LESS, before, fold.start),
                        () -> runs.get(fold.op(SUBTRACT, fold.run, 1)),
                        () -> cells.get(before));
                cells.set(cell, fold.combine(left, cells.get(cell)));
              };
          fold.either(
              fold.op(LESS, width, fold.inputs.get(Word.RUN)),
              () -> fold.when(fold.op(LESS, Constant.of(-1L), before), join),
              () -> cells.set(cell, runs.get(fold.run)));
          return List.of(count);
        });
    return fold.finish();
  }

  private static Cells cells(FoldCode fold, @Nullable Element output) {
    return output == null ? fold.workspace(Word.SOURCE) : fold.output(output);
  }
}
