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

  /** Below this, a tile is in the cache anyway, and buffers only add two copies. */
  private static final int FEWEST_RUNS = 256;

  /** Lines this long get padding, which keeps their starts in different cache sets. */
  private static final int PADDED_LINE = 256;

  private static final int PADDING = 64;

  /** Not thread-locals, because callers may be a million virtual threads. */
  private static final Queue<Buffers> SPARE =
      new ArrayBlockingQueue<>(2 * Runtime.getRuntime().availableProcessors());

  /** Returns whether single elements lie side by side along the rows, and go along the columns. */
  static boolean suits(Tiling tiling) {
    long width = tiling.run.extent();
    return tiling.crosses()
        && width <= 16
        && Long.bitCount(width) == 1
        && tiling.row.sourceStride() == width
        && tiling.column.targetStride() == width
        && tiling.row.extent() * tiling.column.extent() >= FEWEST_RUNS;
  }

  @Override
  public void move(long from, long to, int rows, int columns, int width) {
    Buffers spare = SPARE.poll();
    Buffers buffers = spare == null ? new Buffers() : spare;
    int inPitch = read(from, buffers.in, columns, rows * width);
    int outPitch = columns * width;
    if (columns >= rows) {
      turnByRows(buffers, inPitch, rows, columns, width);
    } else {
      turnByColumns(buffers, inPitch, rows, columns, width);
    }
    write(buffers.out, to, rows, outPitch);
    SPARE.offer(buffers);
  }

  private static void turnByRows(Buffers buffers, int inPitch, int rows, int columns, int width) {
    int outPitch = columns * width;
    int done = width == 1 ? columns & -8 : 0;
    for (int r = 0; r < rows && done > 0; r += 4) {
      ByteBlocks.split(buffers.in, r, inPitch, buffers.out, r * outPitch, outPitch, rows - r, done);
    }
    for (int r = 0; r < rows && done < columns; r++) {
      int from = r * width + done * inPitch;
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

  /** Returns the distance between the lines in {@code in}. */
  private int read(long from, byte[] in, int lines, int lineBytes) {
    long stride = column.sourceStride();
    if (stride == lineBytes && lineBytes < PADDED_LINE) {
      MemorySegment.copy(source, JAVA_BYTE, from, in, 0, lines * lineBytes);
      return lineBytes;
    }
    int pitch = lineBytes < PADDED_LINE ? lineBytes : lineBytes + PADDING;
    for (int i = 0; i < lines; i++) {
      MemorySegment.copy(source, JAVA_BYTE, from + i * stride, in, i * pitch, lineBytes);
    }
    return pitch;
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

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.nativeOrder());
  }

  private static final class Buffers {
    final byte[] in = new byte[Tiling.TILE_BYTES / PADDED_LINE * (PADDED_LINE + PADDING)];
    final byte[] out = new byte[Tiling.TILE_BYTES + ByteBlocks.OVERRUN];
  }
}
