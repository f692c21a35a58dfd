package dev.ferry.runtime.host;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * Splits pixels of three bytes into planes, by loops so short that the JIT vectorises them. Every
 * third byte of any three {@code long}s is eight pixels of one channel, and the three that start
 * one {@code long} later give another channel.
 */
record ThreePlanes(RunMover edges) implements Tiling.Mover {
  private static final ValueLayout.OfLong WORD =
      JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  /** Blocks of eight pixels at a time, which keeps both arrays in the first-level cache. */
  private static final int BLOCKS = 256;

  /** The words that start 0, 8 and 16 bytes into a block start at these channels and pixels. */
  private static final int[] CHANNEL = {0, 2, 1};

  private static final int[] PIXEL = {0, 2, 5};

  /** A block's last window reaches 16 bytes, or this many pixels, beyond it. */
  private static final int REACH = 6;

  static boolean suits(Tiling tiling) {
    return tiling.run.extent() == 1
        && tiling.row.extent() == 3
        && tiling.row.sourceStride() == 1
        && tiling.column.sourceStride() == 3
        && tiling.column.targetStride() == 1
        && tiling.column.extent() >= 8 * BLOCKS;
  }

  @Override
  public void move(long from, long to, int rows, int columns, int runBytes) {
    int blocks = Math.max(0, (columns - REACH) / 8);
    long[] words = new long[3 * BLOCKS + 2];
    long[] picked = new long[3 * BLOCKS];
    for (int first = 0; first < blocks; first += BLOCKS) {
      int count = Math.min(BLOCKS, blocks - first);
      MemorySegment.copy(edges.source(), WORD, from + 24L * first, words, 0, 3 * count + 2);
      pick(words, picked);
      sort(picked);
      gather(picked, words);
      for (int window = 0; window < 3; window++) {
        long plane = to + CHANNEL[window] * edges.row().targetStride();
        MemorySegment.copy(
            words,
            window * BLOCKS,
            edges.target(),
            WORD,
            plane + 8L * first + PIXEL[window],
            count);
      }
    }
    edges.move(from, to, rows, Math.min(columns, REACH), 1);
    edges.move(from + 24L * blocks, to + 8L * blocks, rows, columns - 8 * blocks, 1);
  }

  /** Leaves each window's pixels in the order 0, 3, 6, 1, 4, 7, 2, 5. */
  private static void pick(long[] words, long[] picked) {
    for (int i = 0; i < 3 * BLOCKS; i++) {
      picked[i] =
          (words[i] & 0x00ff_0000_ff00_00ffL)
              | (words[i + 1] & 0xff00_00ff_0000_ff00L)
              | (words[i + 2] & 0x0000_ff00_00ff_0000L);
    }
  }

  /** Swaps bytes 1 and 3, 5 and 7, then 2 and 6. */
  private static void sort(long[] picked) {
    for (int i = 0; i < 3 * BLOCKS; i++) {
      long word = picked[i];
      long near = (word ^ word >>> 16) & 0x0000_ff00_0000_ff00L;
      word ^= near | near << 16;
      long far = (word ^ word >>> 32) & 0x0000_0000_00ff_0000L;
      picked[i] = word ^ (far | far << 32);
    }
  }

  private static void gather(long[] picked, long[] planes) {
    for (int i = 0; i < BLOCKS; i++) {
      planes[i] = picked[3 * i];
      planes[BLOCKS + i] = picked[3 * i + 1];
      planes[2 * BLOCKS + i] = picked[3 * i + 2];
    }
  }
}
