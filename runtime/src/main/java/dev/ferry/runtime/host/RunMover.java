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

  private void line(long from, long to, Axis axis, int count, int runBytes) {
    long sourceStride = axis.sourceStride();
    long targetStride = axis.targetStride();
    for (int i = 0; i < count; i++) {
      long s = from + i * sourceStride;
      long t = to + i * targetStride;
      switch (runBytes) {
        case 1 -> target.set(JAVA_BYTE, t, source.get(JAVA_BYTE, s));
        case 2 -> target.set(JAVA_SHORT_UNALIGNED, t, source.get(JAVA_SHORT_UNALIGNED, s));
        case 4 -> target.set(JAVA_INT_UNALIGNED, t, source.get(JAVA_INT_UNALIGNED, s));
        case 8 -> target.set(JAVA_LONG_UNALIGNED, t, source.get(JAVA_LONG_UNALIGNED, s));
        default -> MemorySegment.copy(source, s, target, t, runBytes);
      }
    }
  }
}
