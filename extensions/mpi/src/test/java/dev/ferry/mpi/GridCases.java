package dev.ferry.mpi;

import static dev.ferry.mpi.Ranks.assertRefused;
import static dev.ferry.mpi.Views.assertNoise;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Halos, gathers and scatters, for any number of ranks on any transport. */
final class GridCases {
  /** An array on a grid, whose every element is known from its place in the whole. */
  private record Field(Grid grid, int axes, int periodicAxes, int width, long[] further) {
    static Field of(World world, long[] extents, int periodicAxes, int width, long... further) {
      int[] periodic = IntStream.range(0, 3).filter(k -> (periodicAxes >> k & 1) == 1).toArray();
      return new Field(
          world.grid(extents).periodic(periodic), extents.length, periodicAxes, width, further);
    }

    long[] extents() {
      return LongStream.concat(
              IntStream.range(0, axes).mapToLong(axis -> grid.extent(axis) + 2L * width),
              Arrays.stream(further))
          .toArray();
    }

    /** Returns the block, and the halo's cells that lie no more than {@code reach} outside it. */
    long[] values(long round, int reach) {
      long[] extents = extents();
      long[] values = new long[(int) Arrays.stream(extents).reduce(1, (a, b) -> a * b)];
      Arrays.setAll(values, k -> valueAt(k, extents, round, reach));
      return values;
    }

    private long valueAt(long element, long[] extents, long round, int reach) {
      long value = round;
      long rest = element;
      for (int axis = extents.length - 1; axis >= 0; rest /= extents[axis--]) {
        long index = rest % extents[axis];
        if (axis < axes) {
          long whole = grid.offset(axis) + index - width;
          boolean isBeyond = whole < 0 || whole >= grid.wholeExtent(axis);
          if (index < width - reach
              || index >= extents[axis] - width + reach
              || (isBeyond && (periodicAxes >> axis & 1) == 0)) {
            return Views.BLANK;
          }
          index = Math.floorMod(whole, grid.wholeExtent(axis));
        }
        value = value * 1000 + index;
      }
      return value;
    }
  }

  private GridCases() {}

  static void aHaloHasFacesEdgesAndCorners(World world, Device device) {
    long n = world.size();
    List<Field> fields =
        List.of(
            Field.of(world, new long[] {n}, 1, 1),
            Field.of(world, new long[] {3 * n + 1}, 0, 3, 2, 3),
            Field.of(world, new long[] {3 * n + 2}, 1, 3, 700),
            Field.of(world, new long[] {n + 3}, 1, 0),
            Field.of(world, new long[] {n + 3}, 1, 1, 0),
            Field.of(world, new long[] {2 * n + 1, 2 * n + 3}, 0, 2),
            Field.of(world, new long[] {2 * n + 3, 2 * n + 1}, 1, 1, 3),
            Field.of(world, new long[] {2 * n + 1, 2 * n}, 3, 2),
            Field.of(world, new long[] {n + 1, n + 2, n + 3}, 0, 1),
            Field.of(world, new long[] {n + 3, n + 2, n + 1}, 5, 1, 2),
            Field.of(world, new long[] {2 * n, 2 * n + 1, 2 * n}, 7, 2),
            Field.of(world, new long[] {61 * n, 53, 2}, 7, 1));
    Stream stream = device.computeStream();
    int form = world.rank();
    for (Field field : fields) {
      try (Views views = new Views(device)) {
        NdArray<Long> array = views.blank(form++, field.extents());
        try (Exchange halo = field.grid().halo(stream, array, field.width())) {
          for (int round = 1; round <= 2; round++) {
            stream.copy(HostArray.of(field.values(round, 0)).reshape(field.extents()), array);
            halo.run();
            assertArrayEquals(
                field.values(round, field.width()), array.toLongArray(), field::toString);
          }
        }
      }
    }
  }

  static void halosOfEqualShapeGoInAnyOrder(World world, Device device) {
    Stream stream = device.computeStream();
    Field field = Field.of(world, new long[] {2L * world.size()}, 1, 1, 900);
    try (Views views = new Views(device)) {
      NdArray<Long> u = views.holding(field.values(1, 0), 0, field.extents());
      NdArray<Long> v = views.holding(field.values(2, 0), 0, field.extents());
      try (Exchange ofU = field.grid().halo(stream, u, 1);
          Exchange ofV = field.grid().halo(stream, v, 1)) {
        List<Exchange> order = world.rank() % 2 == 0 ? List.of(ofU, ofV) : List.of(ofV, ofU);
        order.forEach(Exchange::start);
        order.forEach(Exchange::finish);
        assertArrayEquals(field.values(1, 1), u.toLongArray());
        assertArrayEquals(field.values(2, 1), v.toLongArray());

        // Rank 0 must send for its halo while it waits in the barrier.
        ofU.start();
        List<Runnable> rest = List.of(world::barrier, ofU::finish);
        (world.rank() == 0 ? rest : rest.reversed()).forEach(Runnable::run);
      }
    }
  }

  /** Only the last block is too thin. */
  static void aThinBlockIsRefusedOnEveryRank(World world, Device device) {
    Grid grid = world.grid(3L * world.size() - 1).periodic(0);
    HostArray<Long> array = HostArray.of(new long[(int) grid.extent(0) + 6]);
    assertRefused(
        IllegalArgumentException.class,
        () -> grid.halo(device.defaultStream(), array, 3),
        "width 3",
        "2 cells along axis 0");
  }

  static void scatterUndoesGather(World world, Device device) {
    Stream stream = device.defaultStream();
    long[][] grids = {{1}, {0, 4}, {13}, {7, 9}, {70, 91}, {5, 3, 7}};
    for (int k = 0; k < grids.length; k++) {
      long[] further = k % 2 == 0 ? new long[0] : new long[] {3};
      Field field = Field.of(world, grids[k], 0, 0, further);
      long[] extents = LongStream.concat(Arrays.stream(grids[k]), Arrays.stream(further)).toArray();
      int root = k % world.size();
      boolean isRoot = world.rank() == root;
      try (Views views = new Views(device)) {
        NdArray<Long> all = views.noise(k, k, extents);
        NdArray<Long> own = all;
        for (int axis = 0; axis < field.axes(); axis++) {
          long offset = field.grid().offset(axis);
          own = own.slice(axis, offset, offset + field.grid().extent(axis));
        }
        NdArray<Long> block = views.blank(k + world.rank(), field.extents());
        field.grid().scatter(stream, isRoot ? all : null, block, root);
        assertArrayEquals(own.toLongArray(), block.toLongArray());

        Optional<HostArray<Long>> gathered = field.grid().gather(stream, block, root);
        assertEquals(isRoot, gathered.isPresent());
        NdArray<Long> again = views.blank(k + 1, extents);
        field.grid().gather(stream, block, isRoot ? again : null, root);
        if (isRoot) {
          assertArrayEquals(extents, gathered.orElseThrow().extents());
          assertNoise(k, gathered.orElseThrow());
          assertNoise(k, again);
        }
      }
    }
  }
}
