package dev.ferry.compiler.fold;

import static dev.ferry.compiler.ir.Instruction.Shuffle.LANES;

import dev.ferry.compiler.fold.FoldCode.Cells;
import dev.ferry.compiler.fold.FoldInputs.Word;
import dev.ferry.compiler.ir.Accesses;
import dev.ferry.compiler.ir.Function;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How warps share the work of a fold.
 *
 * @param termRows the rows in a tile of terms
 * @param cellRows the rows in a tile of cells, which are no fewer
 * @param scanRows the most rows in a tile on a scan's way down
 * @param mayRepeatTerms whether running a term again shows nothing, and is cheaper than keeping it
 */
record WarpPlan(int termRows, int cellRows, int scanRows, boolean mayRepeatTerms) {
  /** The combiner is written out a dozen times or more. */
  private static final int MAX_COMBINER_SIZE = 200;

  /** The most numbers of a tile that a lane holds in its registers. */
  private static final int MAX_NUMBERS = 32;

  /** A few times as many warps as a large GPU holds at once. */
  private static final long ENOUGH_WARPS = 1 << 15;

  /** Fewer warps than they could be take so many tiles each, if that saves a launch. */
  private static final long TILES_FOR_A_LAUNCH = 4;

  /**
   * Returns null unless there are accesses to coalesce, and the lanes can stay together. One that
   * fails would leave the others waiting for its values, and the combiner also runs on values that
   * are then dropped, so it must end.
   */
  static @Nullable WarpPlan tryOf(Function term, @Nullable Function combiner) {
    if (combiner == null
        || term.results().isEmpty()
        || Accesses.of(term).all().isEmpty()
        || !term.faults().isEmpty()
        || !combiner.faults().isEmpty()
        || combiner.hasLoops()
        || combiner.size() > MAX_COMBINER_SIZE) {
      return null;
    }
    int most = Integer.highestOneBit(MAX_NUMBERS / term.results().size());
    int cellRows = Math.min(most, FoldCode.unrolling(List.of(combiner)));
    int termRows = term.hasLoops() ? 1 : Math.min(cellRows, FoldCode.unrolling(List.of(term)));
    boolean isCheap = termRows > 1 && term.callees().isEmpty();
    return new WarpPlan(
        termRows,
        cellRows,
        Math.max(1, cellRows / 2),
        isCheap && Accesses.of(term).written().isEmpty());
  }

  /** Returns about how many of so many terms a warp should take. It is at least a tile. */
  long runOfTerms(long items) {
    long tile = (long) termRows * LANES;
    long forTwoLaunches = Math.ceilDiv(items, runOfCells());
    boolean savesALaunch = termRows > 1 && forTwoLaunches <= TILES_FOR_A_LAUNCH * tile;
    return Math.max(tile, savesALaunch ? forTwoLaunches : items / ENOUGH_WARPS);
  }

  long runOfCells() {
    return (long) cellRows * LANES;
  }

  Tiles terms(FoldCode fold) {
    return Tiles.ofTerms(fold, termRows);
  }

  Tiles cells(FoldCode fold) {
    return Tiles.of(fold, cellRows, fold.workspace(Word.SOURCE));
  }

  Tiles termsToScan(FoldCode fold) {
    return Tiles.ofTerms(fold, Math.min(termRows, scanRows));
  }

  /** The cells may be terms that were kept, so no tile is longer than a run of those. */
  Tiles cellsToScan(FoldCode fold, Cells cells) {
    return Tiles.of(fold, Math.min(termRows, scanRows), cells);
  }
}
