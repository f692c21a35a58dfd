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
import org.junit.jupiter.api.Test;

/** A CPU adds a block of doubles of like size in a way of its own, which is exact (LAMBDA-6). */
@Tag("seeded")
class ExactSumsTest {
  @Test
  void blocksAtTheEdgesOfTheQuickWayAreExact() {
    SplittableRandom random = new SplittableRandom(Run.SEED);
    try (Device device = Devices.open(Target.CPU)) {
      for (int exponent : new int[] {-1070, -1022, -974, -972, -971, 0, 33, 1020, 1021, 1023}) {
        double largest = Math.scalb(Math.nextDown(2.0), exponent);
        for (int sign = -1; sign <= 1; sign += 2) {
          double[] terms = new double[1_030];
          Arrays.fill(terms, sign * largest);
          assertExact(device, terms);
        }
        // The smallest term is on either side of the last that the quick way keeps whole.
        for (int gap = 48; gap <= 53; gap++) {
          double small = Math.scalb(Math.nextUp(1.0), exponent - gap);
          assertExact(device, new double[] {largest, small, largest * random.nextDouble(-1, 1)});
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
