package dev.ferry.system.lambda;

import static dev.ferry.DataType.INT64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.ExactSum;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.fork.Jvm;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A CPU adds a block of doubles of like size in a way of its own, which is exact (LAMBDA-6). */
@Tag("seeded")
class ExactSumsTest {
  private static final double[] NOT_FINITE = {
    Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
  };

  @ParameterizedTest
  @EnumSource(names = {"CPU", "OPENCL"})
  void blocksAtTheEdgesOfTheQuickWayAreExact(Target target) {
    SplittableRandom random = new SplittableRandom(Run.SEED);
    try (Device device = Devices.open(target)) {
      for (int exponent :
          new int[] {-1074, -1030, -1022, -974, 0, 33, 1008, 1009, 1020, 1021, 1023}) {
        double largest = Math.scalb(Math.nextDown(2.0), exponent);
        for (int sign = -1; sign <= 1; sign += 2) {
          double[] terms = new double[2_060];
          Arrays.fill(terms, sign * largest);
          assertExact(device, terms);
        }
        // The wider the terms' range, the more splits they take, until some are left over.
        for (int range : new int[] {1, 30, 80, 170, 240, 400}) {
          double[] terms = new double[random.nextInt(128, 5_000)];
          Arrays.setAll(
              terms, _ -> Math.scalb(random.nextDouble(-2, 2), exponent - random.nextInt(range)));
          assertExact(device, terms);
          terms[random.nextInt(terms.length)] = NOT_FINITE[random.nextInt(NOT_FINITE.length)];
          assertExact(device, terms);
        }
      }
    }
  }

  @Test
  void eachTermOfAnyShapeCountsOnce() {
    Shapes.check();
  }

  @Test
  void eachTermCountsOnceInVectorsToo() throws Exception {
    assertEquals(
        "exact",
        Jvm.fresh()
            .options("--add-modules", "jdk.incubator.vector")
            .run(Shapes.class)
            .lines()
            .getLast());
  }

  /** The JVM gathers the terms of several tiles in a block, and their rows have any length. */
  static final class Shapes {
    private static final int[][] EXTENTS = {
      {1, 1, 20_001}, {3, 700, 5}, {5, 3, 2049}, {900, 2, 3}, {2, 65, 67}, {4, 2100, 1}
    };

    private Shapes() {}

    public static void main(String[] arguments) {
      check();
      System.out.println("exact");
    }

    static void check() {
      try (Device device = Ferry.open("cpu")) {
        for (int[] extents : EXTENTS) {
          check(device.defaultStream(), extents[0], extents[1], extents[2]);
        }
      }
    }

    private static void check(Stream stream, int l, int m, int n) {
      long[] terms = new SplittableRandom(n).longs((long) l * m * n).toArray();
      try (DeviceArray<Long> x = stream.copyOf(HostArray.of(terms).reshape(l, m, n));
          DeviceArray<Long> count = stream.device().allocate(INT64, 1)) {
        ExactSum total = sumOf(terms, ExactSum::of);
        assertEquals(total, stream.sum(l, m, n, (i, j, k) -> x.get(i, j, k)));
        assertEquals(
            sumOf(terms, term -> ExactSum.of((float) (int) term)),
            stream.sum(l, m, n, (i, j, k) -> (float) (int) (long) x.get(i, j, k)));
        // A term with a loop runs several rows in a step.
        assertEquals(
            sumOf(terms, term -> ExactSum.of(stirred(term, l % 4))),
            stream.sum(l, m, n, (i, j, k) -> stirred(x.get(i, j, k), l % 4)));
        assertEquals(
            total,
            stream.sum(
                l,
                m,
                n,
                (i, j, k) -> {
                  count.atomicAdd(0, 1L);
                  return x.get(i, j, k);
                }));
        assertArrayEquals(new long[] {terms.length}, count.toLongArray());
        assertEquals(
            total,
            stream.sum(
                l,
                m,
                n,
                (i, j, k) -> {
                  long term = x.get(i, j, k);
                  x.set(i, j, k, term + 1);
                  return term;
                }));
        assertArrayEquals(Arrays.stream(terms).map(term -> term + 1).toArray(), x.toLongArray());
      }
    }

    private static long stirred(long term, int rounds) {
      long value = term;
      for (int round = 0; round < rounds; round++) {
        value ^= value << 7;
      }
      return value;
    }

    private static ExactSum sumOf(long[] terms, LongFunction<ExactSum> term) {
      return Arrays.stream(terms).mapToObj(term).reduce(ExactSum.ZERO, ExactSum::plus);
    }
  }

  private static void assertExact(Device device, double[] terms) {
    try (DeviceArray<Double> x = device.copyOf(HostArray.of(terms))) {
      assertEquals(
          Arrays.stream(terms).mapToObj(ExactSum::of).reduce(ExactSum.ZERO, ExactSum::plus),
          device.defaultStream().sum(terms.length, i -> x.get(i)),
          "Seed %s, terms from %s, %s".formatted(Run.SEED, terms[0], terms[1]));
    }
  }
}
