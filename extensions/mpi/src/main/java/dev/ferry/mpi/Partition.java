package dev.ferry.mpi;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The arithmetic of a grid: which block each rank has, and who its neighbours are. Ranks go through
 * the blocks in row-major order, and along an axis the first blocks take a leftover cell each.
 */
final class Partition {
  private static final int MAX_AXES = 3;

  private final long[] extents;
  private final int[] parts;
  private final boolean[] isPeriodic;

  private Partition(long[] extents, int[] parts, boolean[] isPeriodic) {
    this.extents = extents;
    this.parts = parts;
    this.isPeriodic = isPeriodic;
  }

  /** Picks the split with the fewest empty blocks, then the least cut, then the earliest axes. */
  static Partition of(long[] extents, int ranks) {
    if (extents.length < 1 || extents.length > MAX_AXES) {
      throw new IllegalArgumentException(
          "A grid has 1 to %s axes, not %s".formatted(MAX_AXES, extents.length));
    }
    if (Arrays.stream(extents).anyMatch(extent -> extent < 0)) {
      throw new IllegalArgumentException(
          "A grid cannot have a negative extent: " + Arrays.toString(extents));
    }
    Comparator<Partition> better =
        Comparator.comparingLong(Partition::filledBlocks)
            .reversed()
            .thenComparingDouble(Partition::cutCells)
            .thenComparing((a, b) -> Arrays.compare(b.parts, a.parts));
    return factorings(ranks, extents.length).stream()
        .map(parts -> new Partition(extents, parts, new boolean[extents.length]))
        .min(better)
        .orElseThrow();
  }

  private static List<int[]> factorings(int product, int count) {
    if (count == 1) {
      return List.of(new int[] {product});
    }
    List<int[]> all = new ArrayList<>();
    for (int last = 1; last <= product; last++) {
      if (product % last == 0) {
        for (int[] rest : factorings(product / last, count - 1)) {
          all.add(Arrays.copyOf(rest, count));
          all.getLast()[count - 1] = last;
        }
      }
    }
    return all;
  }

  private long filledBlocks() {
    return IntStream.range(0, axes())
        .mapToLong(axis -> Math.min(parts[axis], extents[axis]))
        .reduce(1, (a, b) -> a * b);
  }

  private double cutCells() {
    double total = 0;
    for (int axis = 0; axis < axes(); axis++) {
      double cells = parts[axis] - 1;
      for (int other = 0; other < axes(); other++) {
        cells *= other == axis ? 1 : (double) extents[other];
      }
      total += cells;
    }
    return total;
  }

  Partition split(int[] wanted, int ranks) {
    double product = Arrays.stream(wanted).asDoubleStream().reduce(1, (a, b) -> a * b);
    if (wanted.length != axes() || product != ranks || Arrays.stream(wanted).anyMatch(n -> n < 1)) {
      throw new IllegalArgumentException(
          "The split %s must have %s positive numbers whose product is the number of ranks, %s"
              .formatted(Arrays.toString(wanted), axes(), ranks));
    }
    return new Partition(extents, wanted, isPeriodic);
  }

  Partition periodic(int[] axes) {
    boolean[] wraps = isPeriodic.clone();
    for (int axis : axes) {
      wraps[checkAxis(axis)] = true;
    }
    return new Partition(extents, parts, wraps);
  }

  int axes() {
    return extents.length;
  }

  long wholeExtent(int axis) {
    return extents[checkAxis(axis)];
  }

  long extent(int rank, int axis) {
    int place = place(rank, checkAxis(axis));
    return extents[axis] / parts[axis] + (place < extents[axis] % parts[axis] ? 1 : 0);
  }

  long offset(int rank, int axis) {
    int place = place(rank, checkAxis(axis));
    return extents[axis] / parts[axis] * place + Math.min(place, extents[axis] % parts[axis]);
  }

  /** Returns the rank that is {@code steps} blocks away along each axis, or -1 beyond an edge. */
  int neighbour(int rank, int[] steps) {
    int neighbour = 0;
    for (int axis = 0; axis < axes(); axis++) {
      int place = place(rank, axis) + steps[axis];
      if (!isPeriodic[axis] && (place < 0 || place >= parts[axis])) {
        return -1;
      }
      neighbour = neighbour * parts[axis] + Math.floorMod(place, parts[axis]);
    }
    return neighbour;
  }

  /** Throws, on every rank alike, if any block is too thin to fill a neighbour's halo. */
  void checkHalo(int width) {
    if (width < 0) {
      throw new IllegalArgumentException("A halo cannot have a negative width: " + width);
    }
    for (int axis = 0; axis < axes(); axis++) {
      long thinnest = extents[axis] / parts[axis];
      if ((parts[axis] > 1 || isPeriodic[axis]) && thinnest < width) {
        throw new IllegalArgumentException(
            ("A halo of width %s needs blocks at least as thick, but one of %s has %s cells along"
                    + " axis %s. Use fewer ranks or another split")
                .formatted(width, this, thinnest, axis));
      }
    }
  }

  private int place(int rank, int axis) {
    int rest = rank;
    for (int later = axes() - 1; later > axis; later--) {
      rest /= parts[later];
    }
    return rest % parts[axis];
  }

  private int checkAxis(int axis) {
    if (axis < 0 || axis >= axes()) {
      throw new IndexOutOfBoundsException("There is no axis %s in %s".formatted(axis, this));
    }
    return axis;
  }

  @Override
  public String toString() {
    List<Integer> periodic =
        IntStream.range(0, axes()).filter(axis -> isPeriodic[axis]).boxed().toList();
    return "grid %s split %s%s"
        .formatted(
            Arrays.toString(extents),
            Arrays.toString(parts),
            periodic.isEmpty() ? "" : " periodic " + periodic);
  }
}
