package dev.ferry.system.lambda;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.ExactSum;
import dev.ferry.HostArray;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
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
      for (int exponent : new int[] {-1074, -1030, -1022, -974, 0, 33, 1009, 1010, 1019, 1023}) {
        double largest = Math.scalb(Math.nextDown(2.0), exponent);
        for (int sign = -1; sign <= 1; sign += 2) {
          double[] terms = new double[1_030];
          Arrays.fill(terms, sign * largest);
          assertExact(device, terms);
        }
        // The wider the terms' range, the more splits they take, until some are left over.
        for (int range : new int[] {1, 30, 80, 170, 400}) {
          double[] terms = new double[random.nextInt(128, 2_500)];
          Arrays.setAll(
              terms, _ -> Math.scalb(random.nextDouble(-2, 2), exponent - random.nextInt(range)));
          assertExact(device, terms);
          terms[random.nextInt(terms.length)] = NOT_FINITE[random.nextInt(NOT_FINITE.length)];
          assertExact(device, terms);
        }
      }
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
