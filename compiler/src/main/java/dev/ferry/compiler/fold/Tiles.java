package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Instruction.Shuffle.LANES;
import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.MIN;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;

import com.google.common.collect.Lists;
import dev.ferry.compiler.fold.FoldCode.Cells;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * How a warp walks through its run. A <i>row</i> has a cell for each lane, so that its accesses are
 * coalesced. A <i>tile</i> is a few rows, which are all read before any is used.
 */
final class Tiles {
  /** One tile, and what the lane has read of it: zeros for a cell beyond the run's end. */
  record Tile(Value start, Value count, List<List<Value>> rows) {}

  private final FoldCode fold;
  private final int rows;
  private final Function<Value, List<Value>> positionOf;
  private final Function<List<Value>, List<Value>> read;

  private Tiles(
      FoldCode fold,
      int rows,
      Function<Value, List<Value>> positionOf,
      Function<List<Value>, List<Value>> read) {
    this.fold = fold;
    this.rows = rows;
    this.positionOf = positionOf;
    this.read = read;
  }

  /** Returns the tiles of the user's terms. */
  static Tiles ofTerms(FoldCode fold, int rows) {
    return new Tiles(fold, rows, fold::positionOf, fold::term);
  }

  /** Returns the tiles of what an earlier launch left. */
  static Tiles of(FoldCode fold, int rows, Cells cells) {
    return new Tiles(fold, rows, List::of, position -> cells.get(position.getFirst()));
  }

  /** Returns how many of the run's tiles lie before a cell. One that it cuts does not count. */
  Value countBefore(Value cell) {
    int shift = Integer.numberOfTrailingZeros(rows * LANES);
    return fold.op(SHIFT_RIGHT, fold.op(SUBTRACT, cell, fold.start), shift);
  }

  /** Writes a loop over the tiles, in which {@code body} takes a value and gives the next. */
  void forEach(List<Value> first, BiFunction<Tile, List<Value>, List<Value>> body) {
    Value lane = fold.code.cast(fold.lane, Type.LONG);
    List<Value> step = positionOf.apply(Constant.of((long) LANES));
    fold.loop(
        FoldCode.concat(positionOf.apply(fold.op(ADD, fold.start, lane)), first),
        state -> fold.op(LESS, fold.op(SUBTRACT, state.getFirst(), lane), fold.end),
        state -> {
          List<List<Value>> positions = new ArrayList<>(List.of(state.subList(0, step.size())));
          while (positions.size() <= rows) {
            positions.add(fold.plus(positions.getLast(), step));
          }
          List<Value> next = positions.removeLast();
          Value start = fold.op(SUBTRACT, state.getFirst(), lane);
          Value cells = fold.op(MIN, fold.op(SUBTRACT, fold.end, start), rows * (long) LANES);
          Value count = fold.code.cast(cells, Type.INT);
          Tile tile = new Tile(start, count, readAll(positions, count));
          return FoldCode.concat(next, body.apply(tile, state.subList(step.size(), state.size())));
        });
  }

  /** A whole tile has no branch between its loads, so that they are all in flight together. */
  private List<List<Value>> readAll(List<List<Value>> positions, Value count) {
    List<Value> numbers =
        rows == 1
            ? readIfThere(positions.getFirst())
            : fold.choose(
                fold.op(EQUAL, count, rows * (long) LANES),
                () -> each(positions, read),
                () -> each(positions, this::readIfThere));
    return Lists.partition(numbers, fold.types().size());
  }

  private List<Value> readIfThere(List<Value> position) {
    return fold.choose(
        fold.op(LESS, position.getFirst(), fold.end), () -> read.apply(position), fold::zeros);
  }

  private static List<Value> each(
      List<List<Value>> positions, Function<List<Value>, List<Value>> reader) {
    List<Value> numbers = new ArrayList<>();
    positions.forEach(position -> numbers.addAll(reader.apply(position)));
    return numbers;
  }

  /** Writes the lane's cell of each row that has one. */
  void write(Tile tile, List<List<Value>> values, Cells cells) {
    Value first = fold.op(ADD, tile.start(), fold.code.cast(fold.lane, Type.LONG));
    for (int row = 0; row < rows; row++) {
      long offset = row * (long) LANES;
      List<Value> value = values.get(row);
      fold.when(
          fold.op(LESS, fold.op(ADD, fold.lane, offset), tile.count()),
          () -> cells.set(fold.op(ADD, first, offset), value));
    }
  }
}
