package dev.ferry.tck.program;

import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.Layout.ROW_MAJOR;

import com.google.common.collect.Comparators;
import dev.ferry.tck.rig.Shadowed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Random extents, and random views that have them. */
final class RandomViews {
  private RandomViews() {}

  /** Returns extents whose product is at most {@code room}. Half are of rank 1. */
  static long[] extents(Random random, int room) {
    int rank = random.nextBoolean() ? 1 : random.nextInt(random.nextInt(4) == 0 ? 9 : 4);
    long[] extents = new long[rank];
    long left = room;
    for (int axis = 0; axis < rank; axis++) {
      int most = Math.max(1, (int) StrictMath.pow((double) left, 1.0 / (rank - axis)));
      extents[axis] = random.nextInt(50) == 0 ? 0 : 1 + random.nextInt(most);
      left /= Math.max(1, extents[axis]);
    }
    return extents;
  }

  /** Returns a view of {@code line}, which has rank 1: a part, reshaped, sliced and permuted. */
  static <T> Shadowed<T> of(Random random, Shadowed<T> line, long[] extents) {
    int rank = extents.length;
    long room = line.array().length();
    List<Integer> order = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
    Collections.shuffle(order, random);
    long[] parent = order.stream().mapToLong(axis -> extents[axis]).toArray();
    List<UnaryOperator<Shadowed<T>>> slices = new ArrayList<>();
    for (int k = 0; k < rank; k++) {
      int axis = k;
      int step = 1 + random.nextInt(3) / 2 * random.nextInt(3);
      long from = random.nextInt(3);
      long to = from + parent[axis] * step;
      long inner = parent[axis];
      parent[axis] = to + random.nextInt(2);
      if (random.nextInt(3) == 0 || product(parent, 1) > room) {
        parent[axis] = inner;
      } else {
        slices.add(view -> view.slice(axis, from, to, step));
      }
    }
    long count = product(parent, 0);
    Shadowed<T> view = line.subBuffer(random.nextInt((int) (room - count) + 1), count);
    if (rank != 1) {
      view = view.reshape(random.nextBoolean() ? ROW_MAJOR : COLUMN_MAJOR, parent);
    }
    for (UnaryOperator<Shadowed<T>> slice : slices) {
      view = slice.apply(view);
    }
    return Comparators.isInOrder(order, Integer::compare)
        ? view
        : view.permute(IntStream.range(0, rank).map(order::indexOf).toArray());
  }

  private static long product(long[] extents, long least) {
    return Arrays.stream(extents).reduce(1, (total, extent) -> total * Math.max(least, extent));
  }
}
