package dev.ferry.runtime.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;

/**
 * Turns a tile inside two buffers that stay in the cache. Memory sees only whole lines being read
 * and written, so strides that are powers of two cost no more than others.
 */
record Transposer(MemorySegment source, MemorySegment target, Axis row, Axis column)
    implements Tiling.Mover {
  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  /** Rows are turned and written one cache line of each column at a time. */
  private static final int STRIP_BYTES = 64;

  /** With fewer columns than this, the loops run along the rows instead, if those are longer. */
  private static final int FEW_COLUMNS = 32;

  /** Lines this long get padding, which keeps their starts in different cache sets. */
  private static final int PADDED_LINE = 256;

  private static final int PADDING = 64;

  /** Not thread-locals, because callers may be a million virtual threads. */
  private static final Queue<Buffers> SPARE =
      new ArrayBlockingQueue<>(Runtime.getRuntime().availableProcessors() + 1);

  @Override
  public void move(long from, long to, int rows, int columns, int width) {
    boolean byRows = columns >= Math.min(rows, FEW_COLUMNS);
    int strip = byRows ? Math.min(rows, STRIP_BYTES / width) : rows;
    int lineBytes = rows * width;
    int inPitch = lineBytes < PADDED_LINE ? lineBytes : lineBytes + PADDING;
    Buffers spare = SPARE.poll();
    Buffers buffers = spare == null ? new Buffers() : spare;
    buffers.makeRoom(columns * inPitch, strip * columns * width);
    read(from, buffers.in, inPitch, columns, lineBytes);
    for (int first = 0; first < rows; first += strip) {
      int count = Math.min(strip, rows - first);
      if (byRows) {
        turnByRows(buffers, first * width, inPitch, count, columns, width);
      } else {
        turnByColumns(buffers, inPitch, count, columns, width);
      }
      write(buffers.out, to + first * row.targetStride(), count, columns * width);
    }
    SPARE.offer(buffers);
  }

  private static void turnByRows(
      Buffers buffers, int start, int inPitch, int rows, int columns, int width) {
    int outPitch = columns * width;
    if ((width == 4 || width == 8) && rows % 4 == 0) {
      for (int r = 0; r < rows; r += 4) {
        fourLines(buffers, start + r * width, inPitch, r * outPitch, outPitch, width);
      }
      return;
    }
    int done = width == 1 ? columns & -8 : 0;
    for (int r = 0; r < rows && done > 0; r += 4) {
      ByteBlocks.split(
          buffers.in, start + r, inPitch, buffers.out, r * outPitch, outPitch, rows - r, done);
    }
    for (int r = 0; r < rows && done < columns; r++) {
      int from = start + r * width + done * inPitch;
      line(buffers, from, inPitch, r * outPitch + done, width, columns - done, width);
    }
  }

  private static void turnByColumns(
      Buffers buffers, int inPitch, int rows, int columns, int width) {
    int outPitch = columns * width;
    int done = width == 1 ? rows & -8 : 0;
    // From the last columns to the first, because a short group spills into the next row.
    for (int c = (columns - 1) & -4; c >= 0 && done > 0; c -= 4) {
      ByteBlocks.merge(
          buffers.in, c * inPitch, inPitch, columns - c, buffers.out, c, outPitch, done);
    }
    for (int c = 0; c < columns && done < rows; c++) {
      int to = c * width + done * outPitch;
      line(buffers, c * inPitch + done, width, to, outPitch, rows - done, width);
    }
  }

  private void read(long from, byte[] in, int pitch, int lines, int lineBytes) {
    long stride = column.sourceStride();
    if (stride == lineBytes && pitch == lineBytes) {
      MemorySegment.copy(source, JAVA_BYTE, from, in, 0, lines * lineBytes);
      return;
    }
    for (int i = 0; i < lines; i++) {
      MemorySegment.copy(source, JAVA_BYTE, from + i * stride, in, i * pitch, lineBytes);
    }
  }

  private void write(byte[] out, long to, int lines, int lineBytes) {
    long stride = row.targetStride();
    if (stride == lineBytes) {
      MemorySegment.copy(out, 0, target, JAVA_BYTE, to, lines * lineBytes);
      return;
    }
    for (int i = 0; i < lines; i++) {
      MemorySegment.copy(out, i * lineBytes, target, JAVA_BYTE, to + i * stride, lineBytes);
    }
  }

  private static void line(
      Buffers buffers, int from, int inStep, int to, int outStep, int count, int width) {
    byte[] in = buffers.in;
    byte[] out = buffers.out;
    for (int i = 0, s = from, t = to; i < count; i++, s += inStep, t += outStep) {
      switch (width) {
        case 1 -> out[t] = in[s];
        case 2 -> SHORTS.set(out, t, (short) SHORTS.get(in, s));
        case 4 -> INTS.set(out, t, (int) INTS.get(in, s));
        case 8 -> LONGS.set(out, t, (long) LONGS.get(in, s));
        default -> {
          LONGS.set(out, t, (long) LONGS.get(in, s));
          LONGS.set(out, t + 8, (long) LONGS.get(in, s + 8));
        }
      }
    }
  }

  /** Floats and doubles are the common case, and four rows at once share their bounds checks. */
  private static void fourLines(
      Buffers buffers, int from, int inPitch, int to, int outPitch, int width) {
    byte[] in = buffers.in;
    byte[] out = buffers.out;
    if (width == 8) {
      for (int c = 0, s = from; c < outPitch; c += 8, s += inPitch) {
        LONGS.set(out, to + c, (long) LONGS.get(in, s));
        LONGS.set(out, to + outPitch + c, (long) LONGS.get(in, s + 8));
        LONGS.set(out, to + 2 * outPitch + c, (long) LONGS.get(in, s + 16));
        LONGS.set(out, to + 3 * outPitch + c, (long) LONGS.get(in, s + 24));
      }
    } else {
      for (int c = 0, s = from; c < outPitch; c += 4, s += inPitch) {
        INTS.set(out, to + c, (int) INTS.get(in, s));
        INTS.set(out, to + outPitch + c, (int) INTS.get(in, s + 4));
        INTS.set(out, to + 2 * outPitch + c, (int) INTS.get(in, s + 8));
        INTS.set(out, to + 3 * outPitch + c, (int) INTS.get(in, s + 12));
      }
    }
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.nativeOrder());
  }

  private static final class Buffers {
    byte[] in = {};
    byte[] out = {};

    void makeRoom(int inBytes, int outBytes) {
      if (in.length < inBytes + ByteBlocks.OVERRUN) {
        in = new byte[inBytes + ByteBlocks.OVERRUN];
      }
      if (out.length < outBytes + ByteBlocks.OVERRUN) {
        out = new byte[outBytes + ByteBlocks.OVERRUN];
      }
    }
  }
}
