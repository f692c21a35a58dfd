package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Instruction.Shuffle.LANES;
import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.OR;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;

import dev.ferry.compiler.fold.FoldCode.Cells;
import dev.ferry.compiler.fold.FoldInputs.Word;
import dev.ferry.compiler.fold.Tiles.Tile;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * The way down through one level of a scan (LAMBDA-5), in which a warp takes an aligned run of
 * cells. The way up is a {@link WarpReduction}, so the subtrees are built again here, in registers.
 */
final class WarpScan {
  private final FoldCode fold;
  private final Tiles tiles;
  private final Subtrees subtrees;
  private final Cells runs;
  private final Value followsARun;
  private final List<Value> beforeRun;

  private WarpScan(FoldCode fold, Tiles tiles) {
    this.fold = fold;
    this.tiles = tiles;
    subtrees = new Subtrees(fold);
    runs = fold.workspace(Word.TARGET);
    followsARun = fold.op(LESS, Constant.of(0L), fold.run);
    beforeRun =
        fold.choose(followsARun, () -> runs.get(fold.op(SUBTRACT, fold.run, 1)), fold::zeros);
  }

  /** Returns the program, for when the next level holds the prefix at the end of each whole run. */
  static Program down(FoldCode fold, Tiles tiles, Cells prefixes) {
    WarpScan scan = new WarpScan(fold, tiles);
    tiles.forEach(scan.beforeRun, (tile, before) -> scan.tile(tile, before, prefixes));
    return fold.finish();
  }

  /** Writes a tile's prefixes from the one before it, and returns its last. */
  private List<Value> tile(Tile tile, List<Value> before, Cells prefixes) {
    Value follows = fold.op(LESS, Constant.of(0L), tile.start());
    List<List<Value>> rows = tile.rows().stream().map(this::up).toList();
    List<List<Value>> trees = new ArrayList<>();
    List<List<Value>> edges = new ArrayList<>(List.of(before));
    for (int count = 1; count <= rows.size(); count++) {
      int width = Integer.lowestOneBit(count);
      List<Value> tree = fold.shuffle(rows.get(count - 1), Constant.of(LANES - 1));
      for (int half = 1; half < width; half *= 2) {
        tree = fold.combine(trees.get(count - 1 - half), tree);
      }
      trees.add(tree);
      edges.add(
          count == rows.size()
              ? lastPrefix(tile, tree)
              : joinIf(
                  count == width ? follows : Constant.of(true), edges.get(count - width), tree));
    }
    Value isLastLane = fold.op(EQUAL, fold.lane, LANES - 1);
    List<List<Value>> results = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      List<Value> value = fold.select(isLastLane, edges.get(row), rows.get(row));
      value = down(value, row == 0 ? follows : Constant.of(true));
      results.add(fold.select(isLastLane, edges.get(row + 1), value));
    }
    tiles.write(tile, results, prefixes);
    return edges.getLast();
  }

  /** The subtree that ends with a run may start in an earlier one, which the next level knows. */
  private List<Value> lastPrefix(Tile tile, List<Value> tree) {
    Value before = tiles.countBefore(tile.start());
    subtrees.add(before, Constant.of(0), tree);
    Value count = fold.op(ADD, before, 1);
    Value all = tiles.countBefore(fold.op(ADD, fold.start, fold.inputs.get(Word.RUN)));
    return fold.choose(
        fold.op(AND, followsARun, fold.op(EQUAL, count, all)),
        () -> runs.get(fold.run),
        () -> subtrees.prefix(count, largest -> joinIf(followsARun, beforeRun, largest)));
  }

  /** Gives each lane the largest aligned subtree that ends there, within its row. */
  private List<Value> up(List<Value> row) {
    List<Value> value = row;
    for (int width = 1; width < LANES; width *= 2) {
      value = joinIf(countIs(0, width), fromBelow(value, width), value);
    }
    return value;
  }

  /** Joins each subtree to the prefix before it. The last lane holds the one before the row. */
  private List<Value> down(List<Value> row, Value follows) {
    List<Value> value = row;
    for (int width = LANES / 2; width > 0; width /= 2) {
      Value isInside = fold.op(LESS, Constant.of(width), fold.lane);
      Value joins = fold.op(AND, countIs(width, width), fold.op(OR, follows, isInside));
      value = joinIf(joins, fromBelow(value, width), value);
    }
    return value;
  }

  /** Returns whether the lanes up to this one leave {@code rest}, in pairs of this width. */
  private Value countIs(int rest, int width) {
    return fold.op(EQUAL, fold.op(AND, fold.op(ADD, fold.lane, 1), 2L * width - 1), rest);
  }

  private List<Value> fromBelow(List<Value> value, int distance) {
    return fold.shuffle(value, fold.op(AND, fold.op(SUBTRACT, fold.lane, distance), LANES - 1));
  }

  private List<Value> joinIf(Value condition, List<Value> left, List<Value> right) {
    return fold.select(condition, fold.combine(left, right), right);
  }
}
