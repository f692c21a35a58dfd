package dev.ferry.compiler.jvm;

/**
 * One thread's way through tiles. It covers a rectangle with the largest steps that fit, and gives
 * its edges, and each step that stops, to the loops with the next smaller ones.
 */
final class Walk {
  private final Sweep sweep;
  private final Loops[] loops;
  private final Loops scalar;
  private final Frame frame;
  private long plane;

  /** The {@code loops} have ever smaller steps, and the last has steps of one item. */
  Walk(Sweep sweep, Loops[] loops, Frame frame) {
    this.sweep = sweep;
    this.loops = loops;
    this.frame = frame;
    scalar = loops[loops.length - 1];
  }

  void runTile(long plane, long row, int rows, long column, int columns) {
    this.plane = plane;
    cover(0, row, rows, column, columns);
  }

  private void cover(int level, long row, int rows, long column, int columns) {
    Loops steps = loops[level];
    if (rows == 0 || columns == 0) {
      return;
    }
    if (steps == scalar || sweep.failure() != null) {
      runScalar(row, rows, column, columns);
      return;
    }
    int height = rows & -steps.height;
    int width = columns & -steps.width;
    if (height == 0 || width == 0) {
      cover(level + 1, row, rows, column, columns);
      return;
    }
    runSteps(level, row, height, column, width);
    if (columns - width > 1 && steps.height == 1 && sweep.mayRepeatItems()) {
      runSteps(level, row, height, column + columns - steps.width, steps.width);
    } else {
      cover(level + 1, row, height, column + width, columns - width);
    }
    cover(level + 1, row + height, rows - height, column, columns);
  }

  private void runSteps(int level, long row, int rows, long column, int columns) {
    Loops steps = loops[level];
    if (steps.run(frame, plane, row, rows, column, columns)) {
      return;
    }
    int done = frame.stoppedColumn;
    for (int r = frame.stoppedRow; r < rows; r += steps.height, done = 0) {
      runStrip(level, row + r, column + done, columns - done);
    }
  }

  /** Runs one row of steps. The more of them stop one after another, the fewer it tries. */
  private void runStrip(int level, long row, long column, int columns) {
    Loops steps = loops[level];
    int done = 0;
    int skipped = 0;
    while (done < columns) {
      if (sweep.failure() != null) {
        skipped = columns;
      } else if (steps.run(frame, plane, row, steps.height, column + done, columns - done)) {
        return;
      } else {
        done += frame.stoppedColumn;
        skipped = steps.width + (frame.stoppedColumn == 0 ? 2 * skipped : 0);
      }
      skipped = Math.min(skipped, columns - done);
      cover(level + 1, row, steps.height, column + done, skipped);
      done += skipped;
    }
  }

  private void runScalar(long row, int rows, long column, int columns) {
    int firstRow = 0;
    int firstColumn = 0;
    if (sweep.failure() == null && frame.tracer == null) {
      if (scalar.run(frame, plane, row, rows, column, columns)) {
        return;
      }
      firstRow = frame.stoppedRow;
      firstColumn = frame.stoppedColumn + 1;
      sweep.report(frame, sweep.numberOf(plane, row + firstRow, column + frame.stoppedColumn));
    }
    for (int r = firstRow, c = firstColumn; r < rows; r++, c = 0) {
      for (; c < columns && sweep.isNeeded(plane, row + r, column + c); c++) {
        runItem(row + r, column + c);
      }
    }
  }

  private void runItem(long row, long column) {
    long number = sweep.numberOf(plane, row, column);
    Sweep.Failure known = sweep.failure();
    frame.limit = known == null ? Long.MAX_VALUE : known.item();
    if (frame.tracer != null) {
      frame.tracer.start(number);
    }
    if (!scalar.run(frame, plane, row, 1, column, 1)) {
      sweep.report(frame, number);
    }
  }
}
