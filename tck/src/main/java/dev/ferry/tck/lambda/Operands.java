package dev.ferry.tck.lambda;

import java.util.random.RandomGenerator;

/**
 * Numbers to compute with. The first {@link #PAIRS} items of two operands hold every pair of edge
 * values, and later items are a mix of edges, small numbers and random bits.
 */
public final class Operands {
  private static final int EDGES = 32;

  /** How many items it takes to pair every edge with every other. */
  public static final int PAIRS = EDGES * EDGES;

  private static final long[] SMALL = {
    0, 1, -1, 2, -2, 3, 7, -7, 10, 31, 32, 33, 63, 64, 65, 127, -128, 255, 32767, -32768, 65535
  };

  private static final long[] INTS = {
    Integer.MIN_VALUE,
    Integer.MIN_VALUE + 1,
    Integer.MAX_VALUE,
    Integer.MAX_VALUE - 1,
    46_341,
    1 << 30,
    (1 << 24) + 1,
    (1 << 24) + 3,
    -1_075,
    1_024,
    0x5555_5555
  };

  /** The last two round wrongly to a float if they go by way of a double. */
  private static final long[] LONGS = {
    Long.MIN_VALUE,
    Long.MIN_VALUE + 1,
    Long.MAX_VALUE,
    Integer.MIN_VALUE,
    Integer.MAX_VALUE,
    1L << 31,
    1L << 32,
    3_037_000_500L,
    (1L << 53) + 1,
    (1L << 60) + (1L << 36) + 1,
    -(1L << 60) - (3L << 36) + 1
  };

  private static final double[] ORDINARY = {
    0.0,
    -0.0,
    1,
    -1,
    0.5,
    -0.5,
    1.5,
    2.5,
    -3,
    0.1,
    300.75,
    65_520,
    Math.PI / 2,
    0x1p31,
    -0x1p31,
    0x1p63,
    -0x1p63,
    1e22,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.NaN
  };

  private static final double[] FLOATS = {
    Float.MIN_VALUE,
    -3 * Float.MIN_VALUE,
    Float.MIN_NORMAL,
    Math.nextDown(Float.MIN_NORMAL),
    Float.MAX_VALUE,
    -Float.MAX_VALUE,
    Math.nextDown(0.5f),
    Math.nextUp(1f),
    0x1p23 + 1,
    0x1p-25,
    0x1p-75
  };

  /** The last two round wrongly to 16 bits if they go by way of a float. */
  private static final double[] DOUBLES = {
    Double.MIN_VALUE,
    Double.MIN_NORMAL,
    -Math.nextDown(Double.MIN_NORMAL),
    Double.MAX_VALUE,
    -Double.MAX_VALUE,
    Math.nextDown(0.5),
    0x1p52 + 1,
    0x1.8p-149,
    709.9,
    1 + 0x1p-11 + 0x1p-40,
    1 + 0x1p-8 + 0x1p-40
  };

  private Operands() {}

  /** Returns the int that {@code item} has as its operand number {@code position}. */
  public static int ofInt(RandomGenerator random, int position, int item) {
    return (int) whole(INTS, random, position, item);
  }

  /** As {@link #ofInt}. */
  public static long ofLong(RandomGenerator random, int position, int item) {
    return whole(LONGS, random, position, item);
  }

  /** As {@link #ofInt}. */
  public static float ofFloat(RandomGenerator random, int position, int item) {
    return (float) real(FLOATS, Float.intBitsToFloat(random.nextInt()), random, position, item);
  }

  /** As {@link #ofInt}. */
  public static double ofDouble(RandomGenerator random, int position, int item) {
    return real(DOUBLES, Double.longBitsToDouble(random.nextLong()), random, position, item);
  }

  private static long whole(long[] own, RandomGenerator random, int position, int item) {
    int edge = edge(random, position, item);
    if (edge < 0) {
      return random.nextLong() >> (random.nextBoolean() ? 0 : random.nextInt(64));
    }
    return edge < SMALL.length ? SMALL[edge] : own[edge - SMALL.length];
  }

  private static double real(
      double[] own, double bits, RandomGenerator random, int position, int item) {
    int edge = edge(random, position, item);
    if (edge < 0) {
      return random.nextBoolean()
          ? bits
          : Math.scalb(random.nextDouble(-1, 1), random.nextInt(-4, 12));
    }
    return edge < ORDINARY.length ? ORDINARY[edge] : own[edge - ORDINARY.length];
  }

  /** Returns the number of an edge value, or -1 for a random one. */
  private static int edge(RandomGenerator random, int position, int item) {
    if (item < PAIRS && position < 2) {
      return position == 0 ? item % EDGES : item / EDGES;
    }
    return item < PAIRS || random.nextInt(6) == 0 ? random.nextInt(EDGES) : -1;
  }
}
