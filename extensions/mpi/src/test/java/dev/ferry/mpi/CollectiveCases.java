package dev.ferry.mpi;

import static dev.ferry.mpi.Ranks.assertRefused;
import static dev.ferry.mpi.Views.assertBlank;
import static dev.ferry.mpi.Views.assertNoise;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.ExactSum;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.DoubleStream;

/** Collectives, for any number of ranks on any transport. */
final class CollectiveCases {
  private CollectiveCases() {}

  static void aBroadcastComesFromAnyRoot(World world, Device device) {
    int form = world.rank();
    for (int root = 0; root < world.size(); root++) {
      for (long[] shape : new long[][] {{}, {0, 2}, {5, 3}, {61, 43}}) {
        try (Views views = new Views(device)) {
          NdArray<Long> view =
              world.rank() == root ? views.noise(root, form++, shape) : views.blank(form++, shape);
          world.broadcast(device.defaultStream(), view, root);
          assertNoise(root, view);
        }
      }
    }
  }

  /** The terms differ so much in size that any other order rounds differently. */
  static void allReduceFoldsInRankOrder(World world, Device device) {
    for (int length : new int[] {0, 1, 300, 40_001}) {
      for (Reduction reduction : Reduction.values()) {
        DoubleBinaryOperator join =
            switch (reduction) {
              case SUM -> Double::sum;
              case MIN -> Math::min;
              case MAX -> Math::max;
            };
        double[] expected = terms(0, length, 60);
        for (int rank = 1; rank < world.size(); rank++) {
          double[] next = terms(rank, length, 60);
          Arrays.setAll(expected, k -> join.applyAsDouble(expected[k], next[k]));
        }
        try (DeviceArray<Double> array =
            device.copyOf(HostArray.of(terms(world.rank(), length, 60)))) {
          world.allReduce(device.defaultStream(), array, reduction);
          assertArrayEquals(expected, array.toDoubleArray(), reduction + " of " + length);
        }
      }
    }
  }

  private static double[] terms(long seed, int count, int exponents) {
    SplittableRandom random = new SplittableRandom(seed);
    return DoubleStream.generate(
            () -> Math.scalb(random.nextDouble(-1, 1), random.nextInt(exponents) - exponents / 2))
        .limit(count)
        .toArray();
  }

  static void aSumIsExactHoweverItIsSplit(World world, Device device) {
    double[] terms = terms(5, 101, 2040);
    ExactSum own = ExactSum.ZERO;
    for (int k = world.rank(); k < terms.length; k += world.size()) {
      own = own.plus(ExactSum.of(terms[k]));
    }
    BigDecimal expected =
        Arrays.stream(terms).mapToObj(BigDecimal::new).reduce(BigDecimal.ZERO, BigDecimal::add);
    assertEquals(0, expected.compareTo(world.sum(own).toBigDecimal()));

    boolean isLast = world.rank() == world.size() - 1;
    double infinity = Double.POSITIVE_INFINITY;
    assertEquals(-infinity, world.sum(isLast ? ExactSum.of(-infinity) : own).doubleValue());
    assertEquals(
        world.size() > 1 ? Double.NaN : infinity,
        world.sum(ExactSum.of(isLast ? infinity : -infinity)).doubleValue());
  }

  static void everyRankLearnsOfMismatchedCollectives(World world, Device device) {
    if (world.size() == 1) {
      return;
    }
    Stream stream = device.defaultStream();
    int last = world.size() - 1;
    boolean isOdd = world.rank() == last;
    try (Views views = new Views(device)) {
      NdArray<Long> view = views.blank(1, isOdd ? 2001 : 2000);
      NdArray<Long> same = views.blank(0, 4);
      assertRefused(
          MpiException.class,
          isOdd ? () -> world.sum(ExactSum.ZERO) : world::barrier,
          "rank 0 is at barrier and rank " + last + " at sum");
      assertRefused(MpiException.class, () -> world.broadcast(stream, view, 0), "[2000]", "[2001]");
      // Nobody is the root, and then everybody.
      assertRefused(
          MpiException.class, () -> world.broadcast(stream, same, isOdd ? 0 : last), "from rank 0");
      assertRefused(
          MpiException.class, () -> world.broadcast(stream, same, world.rank()), "rank 1 at");
      assertRefused(
          MpiException.class,
          () -> world.allReduce(stream, same, isOdd ? Reduction.MIN : Reduction.SUM),
          "with SUM",
          "with MIN");
      Grid grid = world.grid(2L * world.size());
      assertRefused(
          MpiException.class,
          () -> (isOdd ? grid.periodic(0) : grid).halo(stream, same, 1),
          "periodic [0]");
      assertRefused(
          MpiException.class,
          () -> grid.gather(stream, same.slice(0, 0, 2), isOdd ? 1 : 0),
          "gather to rank 0",
          "gather to rank 1");
      assertBlank(view);
      assertBlank(same);
    }
    assertEquals(ExactSum.of(world.size()), world.sum(ExactSum.of(1)));
  }
}
