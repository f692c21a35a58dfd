package dev.ferry.system.lambda;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.ExactSum;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

  /** The JVM gathers the terms of several tiles in a block, whose rows have any length. */
  @ParameterizedTest
  @CsvSource({"1,1,70001", "3,700,5", "5,3,2049", "900,2,3", "2,65,67", "4,4100,1"})
  void eachTermOfAnyShapeCountsOnce(int planes, int rows, int columns) {
    long[] terms = new SplittableRandom(Run.SEED).longs((long) planes * rows * columns).toArray();
    try (Device device = Devices.open(Target.CPU);
        DeviceArray<Long> x = device.copyOf(HostArray.of(terms).reshape(planes, rows, columns))) {
      Stream stream = device.defaultStream();
      assertEquals(
          sumOf(Arrays.stream(terms).mapToObj(ExactSum::of)),
          stream.sum(planes, rows, columns, (i, j, k) -> x.get(i, j, k)));
      assertEquals(
          sumOf(Arrays.stream(terms).mapToObj(term -> ExactSum.of((float) (int) term))),
          stream.sum(planes, rows, columns, (i, j, k) -> (float) (int) (long) x.get(i, j, k)));
    }
  }

  private static ExactSum sumOf(java.util.stream.Stream<ExactSum> terms) {
    return terms.reduce(ExactSum.ZERO, ExactSum::plus);
  }

  private static void assertExact(Device device, double[] terms) {
    try (DeviceArray<Double> x = device.copyOf(HostArray.of(terms))) {
      assertEquals(
          sumOf(Arrays.stream(terms).mapToObj(ExactSum::of)),
          device.defaultStream().sum(terms.length, i -> x.get(i)),
          "Seed %s, terms from %s, %s".formatted(Run.SEED, terms[0], terms[1]));
    }
  }
}
