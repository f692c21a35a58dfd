package dev.ferry.runtime.host;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Transposes bytes 32 at a time in four {@code long}s, between four long lines and groups of four.
 * It suits square tiles, and pixels of a few channels.
 */
final class ByteBlocks {
  /** How far beyond a tile its buffers may be read or written. */
  static final int OVERRUN = 4;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long LOW_PAIRS = 0x0000_ffff_0000_ffffL;
  private static final long EVEN_BYTES = 0x00ff_00ff_00ff_00ffL;

  private ByteBlocks() {}

  /**
   * Deals {@code count} groups, a multiple of 8, to as many as four {@code lines}: byte k of each
   * group goes to line k.
   */
  static void split(
      byte[] in, int from, int groupStep, byte[] out, int to, int lineStep, int lines, int count) {
    for (int i = 0, at = from; i < count; i += 8, at += 8 * groupStep) {
      long a = groups(in, at, groupStep);
      long b = groups(in, at + groupStep, groupStep);
      long c = groups(in, at + 2 * groupStep, groupStep);
      long d = groups(in, at + 3 * groupStep, groupStep);
      LONGS.set(out, to + i, even(low(a, c), low(b, d)));
      if (lines > 1) {
        LONGS.set(out, to + lineStep + i, odd(low(a, c), low(b, d)));
      }
      if (lines > 2) {
        LONGS.set(out, to + 2 * lineStep + i, even(high(a, c), high(b, d)));
      }
      if (lines > 3) {
        LONGS.set(out, to + 3 * lineStep + i, odd(high(a, c), high(b, d)));
      }
    }
  }

  /**
   * Undoes {@link #split}. It writes four bytes a group even if there are fewer lines, in rising
   * order, so the caller must write whatever follows a short group afterwards.
   */
  static void merge(
      byte[] in, int from, int lineStep, int lines, byte[] out, int to, int groupStep, int count) {
    for (int i = 0, at = to; i < count; i += 8, at += 8 * groupStep) {
      long a = (long) LONGS.get(in, from + i);
      long b = lines > 1 ? (long) LONGS.get(in, from + lineStep + i) : 0;
      long c = lines > 2 ? (long) LONGS.get(in, from + 2 * lineStep + i) : 0;
      long d = lines > 3 ? (long) LONGS.get(in, from + 3 * lineStep + i) : 0;
      long first = even(low(a, c), low(b, d));
      long second = odd(low(a, c), low(b, d));
      long third = even(high(a, c), high(b, d));
      long fourth = odd(high(a, c), high(b, d));
      putGroups(out, at, groupStep, first, second, third, fourth);
      putGroups(
          out,
          at + 4 * groupStep,
          groupStep,
          first >>> 32,
          second >>> 32,
          third >>> 32,
          fourth >>> 32);
    }
  }

  /** Returns the group at {@code at} in the low half, and the fourth after it in the high. */
  private static long groups(byte[] in, int at, int step) {
    return Integer.toUnsignedLong((int) INTS.get(in, at))
        | (long) (int) INTS.get(in, at + 4 * step) << 32;
  }

  private static void putGroups(byte[] out, int at, int step, long a, long b, long c, long d) {
    INTS.set(out, at, (int) a);
    INTS.set(out, at + step, (int) b);
    INTS.set(out, at + 2 * step, (int) c);
    INTS.set(out, at + 3 * step, (int) d);
  }

  private static long low(long a, long b) {
    return (a & LOW_PAIRS) | (b & LOW_PAIRS) << 16;
  }

  private static long high(long a, long b) {
    return (a >>> 16 & LOW_PAIRS) | (b & ~LOW_PAIRS);
  }

  private static long even(long a, long b) {
    return (a & EVEN_BYTES) | (b & EVEN_BYTES) << 8;
  }

  private static long odd(long a, long b) {
    return (a >>> 8 & EVEN_BYTES) | (b & ~EVEN_BYTES);
  }
}
