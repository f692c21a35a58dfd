package dev.ferry.system.programs;

import com.google.common.primitives.Ints;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.util.Collections;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Small copies that follow one another on a stream, which Ferry may merge. */
public final class Series {
  /** Where the copies lie in one array. */
  public enum Spread {
    /** Each starts where the last ended. */
    NEIGHBOURS,
    /** With gaps of one size. */
    EVEN,
    /** In random order, with gaps of random sizes. */
    SCATTERED;

    private int[] starts(int count, int length, RandomGenerator random) {
      int step = this == NEIGHBOURS ? length : 2 * length;
      int[] starts = IntStream.range(0, count).map(i -> i * step).toArray();
      if (this == SCATTERED) {
        for (int i = 0; i < count; i++) {
          starts[i] += random.nextInt(length + 1);
        }
        Collections.shuffle(Ints.asList(starts), random);
      }
      return starts;
    }
  }

  private final int[] from;
  private final int[] to;
  private final int length;

  /** Makes {@code count} copies of {@code length}, within the first twice as many elements. */
  public Series(int count, int length, Spread source, Spread target, RandomGenerator random) {
    this.length = length;
    from = source.starts(count, length, random);
    to = target.starts(count, length, random);
  }

  /** Returns a series of any kind that fits arrays of {@code elements}. */
  public static Series within(long elements, RandomGenerator random) {
    int length = 1 + random.nextInt(4);
    int count = (int) Math.min(elements / (2L * length), 8 + random.nextInt(40));
    Spread[] spreads = Spread.values();
    return new Series(
        count, length, spreads[random.nextInt(3)], spreads[random.nextInt(3)], random);
  }

  /** Queues the copies. */
  public <T> void queue(Stream stream, NdArray<T> source, NdArray<T> target) {
    for (int i = 0; i < from.length; i++) {
      stream.copy(source.subBuffer(from[i], length), target.subBuffer(to[i], length));
    }
  }

  /** Does the same between two Java arrays. */
  public void apply(Object source, Object target) {
    for (int i = 0; i < from.length; i++) {
      System.arraycopy(source, from[i], target, to[i], length);
    }
  }
}
