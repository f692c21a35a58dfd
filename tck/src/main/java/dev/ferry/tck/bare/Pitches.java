package dev.ferry.tck.bare;

import com.google.common.primitives.Longs;
import dev.ferry.tck.rig.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * The shape of a strided copy or fill, apart from where it starts.
 *
 * @param runBytes the size of each run
 * @param extents the number of runs along each axis
 * @param source the strides of a copy's source
 * @param target the strides of the target, which fall
 */
public record Pitches(long runBytes, List<Long> extents, List<Long> source, List<Long> target) {
  /** Returns a random shape, all of whose figures are multiples of {@code unit}. */
  public static Pitches random(SplittableRandom random, int unit, int mostRuns) {
    int rank = random.nextInt(3) == 0 ? random.nextInt(1, 9) : random.nextInt(1, 4);
    int most = Math.max(2, (int) Math.pow(mostRuns, 1.0 / rank));
    List<Long> extents = random.longs(rank, 2, most + 1).boxed().toList();
    long runBytes = unit * (random.nextBoolean() ? 1L : random.nextInt(1, 6));
    List<Integer> order = new ArrayList<>(IntStream.range(0, rank).boxed().toList().reversed());
    List<Long> target = nested(runBytes, extents, order, () -> unit * gap(random));
    if (random.nextBoolean()) {
      Collections.shuffle(order, random);
    }
    return new Pitches(
        runBytes, extents, nested(runBytes, extents, order, () -> unit * gap(random)), target);
  }

  /** Returns this shape with one stride of one side a little longer, and so less aligned. */
  public Pitches skewed(SplittableRandom random, int bytes) {
    int axis = random.nextInt(extents.size());
    return random.nextBoolean()
        ? new Pitches(runBytes, extents, skewed(source, axis, bytes), target)
        : new Pitches(runBytes, extents, source, skewed(target, axis, bytes));
  }

  /**
   * The longer strides move on by a multiple of 16, so they stay clear and as aligned as they were.
   */
  private List<Long> skewed(List<Long> strides, int axis, int bytes) {
    List<Long> longer = new ArrayList<>(strides);
    longer.set(axis, strides.get(axis) + bytes);
    long growth = extents.get(axis) * bytes;
    for (int outer :
        IntStream.range(0, strides.size())
            .boxed()
            .sorted(Comparator.comparing(strides::get))
            .toList()) {
      if (strides.get(outer) > strides.get(axis)) {
        long step = Math.ceilDiv(growth, 16) * 16;
        longer.set(outer, strides.get(outer) + step);
        growth = step * extents.get(outer);
      }
    }
    return longer;
  }

  /** Returns shapes that pass the limits of narrow fields and of grids, in runs of {@code unit}. */
  public static List<Pitches> pastLimits(int unit) {
    List<Pitches> shapes = new ArrayList<>();
    for (long count : new long[] {255, 256, 257, 1025, 4097, 32_769, 65_535, 65_536, 65_537}) {
      shapes.add(rows(unit, List.of(count), unit, 2L * unit));
    }
    for (long count : new long[] {257, 65_537}) {
      shapes.add(rows(unit, List.of(count, 2L), 2L * unit, unit));
      shapes.add(rows(unit, List.of(2L, count), unit, 2L * unit));
      shapes.add(rows(unit, List.of(count, 2L, 2L), 0, unit));
      shapes.add(rows(unit, List.of(2L, count, 2L), unit, 0));
    }
    for (int bits : new int[] {8, 12, 15, 16, 18, 20, 21, 24}) {
      long large = (1L << bits) + unit;
      shapes.add(new Pitches(unit, List.of(2L), List.of(large), List.of(2L * unit)));
      shapes.add(new Pitches(unit, List.of(2L), List.of(2L * unit), List.of(large)));
      shapes.add(
          new Pitches(unit, List.of(2L, 3L), List.of(large, 2L * unit), List.of(large, 3L * unit)));
      if (bits <= 21) {
        shapes.add(rows(large, List.of(3L), unit, 2L * unit));
      }
    }
    for (long[] sides : new long[][] {{16, 16}, {32, 64}, {33, 65}, {3, 1000}, {257, 255}}) {
      shapes.add(transposing(unit, sides[0], sides[1]));
    }
    return shapes;
  }

  /** Returns the shape that turns a dense matrix into its transpose. */
  public static Pitches transposing(long unit, long rows, long columns) {
    return new Pitches(
        unit, List.of(rows, columns), List.of(unit, rows * unit), List.of(columns * unit, unit));
  }

  /** Returns a shape whose sides have a gap of their own behind each run, row and slice. */
  public static Pitches rows(long runBytes, List<Long> extents, long sourceGap, long targetGap) {
    List<Integer> order = IntStream.range(0, extents.size()).boxed().toList().reversed();
    return new Pitches(
        runBytes,
        extents,
        nested(runBytes, extents, order, () -> sourceGap),
        nested(runBytes, extents, order, () -> targetGap));
  }

  /** Returns the source, from {@code offset} of {@code block}. */
  public Span<Block> sourceIn(Block block, long offset) {
    return new Span<>(block, offset, runBytes, Longs.toArray(extents), Longs.toArray(source));
  }

  /** Returns the target, from {@code offset} of {@code block}. */
  public Span<Block> targetIn(Block block, long offset) {
    return new Span<>(block, offset, runBytes, Longs.toArray(extents), Longs.toArray(target));
  }

  private static long gap(SplittableRandom random) {
    return random.nextBoolean() ? 0 : random.nextInt(1, 4);
  }

  private static List<Long> nested(
      long runBytes, List<Long> extents, List<Integer> fastestFirst, LongSupplier gaps) {
    List<Long> strides = new ArrayList<>(extents);
    long inner = runBytes;
    for (int axis : fastestFirst) {
      strides.set(axis, inner + gaps.getAsLong());
      inner = strides.get(axis) * extents.get(axis);
    }
    return strides;
  }
}
