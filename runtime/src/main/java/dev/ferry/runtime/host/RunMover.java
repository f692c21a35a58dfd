package dev.ferry.runtime.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Moves a tile run by run, straight from source to target. It suits any strides. */
record RunMover(MemorySegment source, MemorySegment target, Axis row, Axis column)
    implements Tiling.Mover {
  /** A loop shorter than this costs more to start than to run. */
  private static final int SHORT_LINE = 8;

  @Override
  public void move(long from, long to, int rows, int columns, int runBytes) {
    if (columns < SHORT_LINE && rows > columns && runBytes <= 16) {
      for (int c = 0; c < columns; c++) {
        line(from + c * column.sourceStride(), to + c * column.targetStride(), row, rows, runBytes);
      }
    } else {
      for (int r = 0; r < rows; r++) {
        line(from + r * row.sourceStride(), to + r * row.targetStride(), column, columns, runBytes);
      }
    }
  }

  /** Each width has its own loop: with a call in it, a loop checks its segments at every step. */
  private void line(long from, long to, Axis axis, int count, int runBytes) {
    switch (runBytes) {
      case 1 -> bytes(from, to, axis, count);
      case 2 -> shorts(from, to, axis, count);
      case 4 -> ints(from, to, axis, count);
      case 8 -> longs(from, to, axis, count);
      default -> {
        for (int i = 0; i < count; i++) {
          MemorySegment.copy(
              source,
              from + i * axis.sourceStride(),
              target,
              to + i * axis.targetStride(),
              runBytes);
        }
      }
    }
  }

  private void bytes(long from, long to, Axis axis, int count) {
    for (int i = 0; i < count; i++) {
      target.set(
          JAVA_BYTE,
          to + i * axis.targetStride(),
          source.get(JAVA_BYTE, from + i * axis.sourceStride()));
    }
  }

  private void shorts(long from, long to, Axis axis, int count) {
    for (int i = 0; i < count; i++) {
      target.set(
          JAVA_SHORT_UNALIGNED,
          to + i * axis.targetStride(),
          source.get(JAVA_SHORT_UNALIGNED, from + i * axis.sourceStride()));
    }
  }

  private void ints(long from, long to, Axis axis, int count) {
    for (int i = 0; i < count; i++) {
      target.set(
          JAVA_INT_UNALIGNED,
          to + i * axis.targetStride(),
          source.get(JAVA_INT_UNALIGNED, from + i * axis.sourceStride()));
    }
  }

  private void longs(long from, long to, Axis axis, int count) {
    for (int i = 0; i < count; i++) {
      target.set(
          JAVA_LONG_UNALIGNED,
          to + i * axis.targetStride(),
          source.get(JAVA_LONG_UNALIGNED, from + i * axis.sourceStride()));
    }
  }
}
