package dev.ferry.runtime.lambda;

import com.google.common.math.LongMath;
import java.util.List;

/** The checked extents of a launch. Those beyond its rank are 1. */
public record Extents(int rank, long first, long second, long third) {
  /** Checks that none is negative, and that a {@code long} counts the items. */
  public Extents {
    long count = LongMath.saturatedMultiply(LongMath.saturatedMultiply(first, second), third);
    if ((first | second | third) < 0 || count > 1L << 62) {
      throw new IllegalArgumentException(
          "A kernel cannot run over the extents %s: %s"
              .formatted(
                  List.of(first, second, third).subList(0, rank),
                  (first | second | third) < 0 ? "one is negative" : "that is over 2^62 items"));
    }
  }

  /** Returns one extent. */
  public static Extents of(long n) {
    return new Extents(1, n, 1, 1);
  }

  /** Returns two extents. */
  public static Extents of(long m, long n) {
    return new Extents(2, m, n, 1);
  }

  /** Returns three extents. */
  public static Extents of(long l, long m, long n) {
    return new Extents(3, l, m, n);
  }

  long count() {
    return first * second * third;
  }

  /** Returns the coordinates of an item, for a message. */
  String describe(long item) {
    long row = item / third;
    return switch (rank) {
      case 1 -> Long.toString(item);
      case 2 -> "(%s, %s)".formatted(row / second, row % second);
      default -> "(%s, %s, %s)".formatted(row / second, row % second, item % third);
    };
  }
}
