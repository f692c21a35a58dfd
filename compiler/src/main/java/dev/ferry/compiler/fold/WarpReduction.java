package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Instruction.Shuffle.LANES;
import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static dev.ferry.compiler.ir.Operator.OR;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;
import static dev.ferry.compiler.ir.Operator.XOR;

import dev.ferry.compiler.fold.FoldCode.Cells;
import dev.ferry.compiler.fold.Tiles.Tile;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One level of a reduction (LAMBDA-5), in which a warp joins an aligned run of cells. Neighbours
 * are in neighbouring lanes, and meet by shuffles.
 */
final class WarpReduction {
  private final FoldCode fold;
  private final Tile tile;

  private WarpReduction(FoldCode fold, Tile tile) {
    this.fold = fold;
    this.tile = tile;
  }

  /**
   * Returns the program. The last level also writes {@code output}.
   *
   * @param copies where each cell is kept as it is read, if anywhere
   */
  static Program of(FoldCode fold, Tiles tiles, @Nullable Cells copies, @Nullable Element output) {
    Subtrees subtrees = new Subtrees(fold);
    tiles.forEach(
        List.of(),
        (tile, nothing) -> {
          if (copies != null) {
            tiles.write(tile, tile.rows(), copies);
          }
          List<Value> tree = new WarpReduction(fold, tile).tree();
          subtrees.add(tiles.countBefore(tile.start()), Constant.of(0), tree);
          return nothing;
        });
    Value count = fold.op(ADD, tiles.countBefore(fold.op(SUBTRACT, fold.end, 1)), 1);
    fold.when(fold.op(EQUAL, fold.lane, 0), () -> fold.leave(subtrees.total(count), output));
    return fold.finish();
  }

  /**
   * Returns the tile's tree, in every lane. While a lane holds several rows, it and its partner
   * take one each of every two. So in the end, its low bits say which row it works for.
   */
  private List<Value> tree() {
    int rows = tile.rows().size();
    List<List<Value>> held = tile.rows();
    for (int width = 1; width < LANES; width *= 2) {
      Value lowRow = fold.op(AND, fold.lane, Math.min(2 * width, rows) - 1);
      Value first = fold.op(ADD, fold.op(MULTIPLY, lowRow, LANES), rightOf(fold.lane, width));
      List<List<Value>> joined = new ArrayList<>();
      for (int i = 0; i < held.size(); i += 2) {
        Value right = fold.op(ADD, first, (long) i * width * LANES);
        joined.add(join(held.get(i), held.get(Math.min(i + 1, held.size() - 1)), width, right));
      }
      held = joined;
    }
    List<Value> tree = held.getFirst();
    Value row = fold.op(AND, fold.lane, rows - 1);
    for (int width = 1; width < rows; width *= 2) {
      tree = join(tree, tree, width, fold.op(MULTIPLY, rightOf(row, width), LANES));
    }
    return tree;
  }

  /** Returns where the right one starts, of the two subtrees of this width around a place. */
  private Value rightOf(Value place, int width) {
    return fold.op(OR, fold.op(AND, place, -2L * width), width);
  }

  /**
   * Of two lanes that are {@code width} apart, the lower joins their {@code lows} and the higher
   * their {@code highs}. A left subtree is carried up if the cell {@code right} does not exist.
   */
  private List<Value> join(List<Value> lows, List<Value> highs, int width, Value right) {
    Value isLower = fold.op(EQUAL, fold.op(AND, fold.lane, width), 0);
    List<Value> got =
        fold.shuffle(fold.select(isLower, highs, lows), fold.op(XOR, fold.lane, width));
    List<Value> left = fold.select(isLower, lows, got);
    List<Value> both = fold.combine(left, fold.select(isLower, got, highs));
    return fold.select(fold.op(LESS, right, tile.count()), both, left);
  }
}
