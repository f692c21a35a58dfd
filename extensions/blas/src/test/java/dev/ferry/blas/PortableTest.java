package dev.ferry.blas;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.blas.Fixtures.THOROUGH;
import static dev.ferry.blas.Trial.Values.FRACTIONS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Profile.Activity;
import dev.ferry.Stream;
import dev.ferry.Term3;
import dev.ferry.blas.Operand.Plan;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Every backend gives the bits of one loop, and so of every other. */
class PortableTest {
  @ParameterizedTest
  @FieldSource(Fixtures.BACKENDS)
  void randomProductsOnRandomViewsHaveTheBitsOfTheLoop(String backend) {
    try (Device device = Fixtures.open(backend)) {
      Blas blas = Fixtures.portable(device);
      assertEquals("portable", blas.name());
      List<DataType<?>> types = Fixtures.types(device);
      // Nearly every trial is another kernel to compile.
      boolean isSlow = Fixtures.compilesSlowly(device);
      for (int seed = 0; seed < (isSlow ? THOROUGH ? 4 : 1 : 4); seed++) {
        DataType<?> type = types.get((seed + 3) % types.size());
        new Trial<>(device, type, FRACTIONS, seed)
            .withAlpha()
            .anyViews(blas, 3 - seed % 3, 2, 19, 21, 37);
      }
      for (int seed = 0; seed < (isSlow ? 0 : THOROUGH ? 120 : 16); seed++) {
        new Trial<>(device, types.get(seed % types.size()), FRACTIONS, seed).anyShape(blas, 9);
      }
      device.synchronize();
      assertEquals(0, device.memory().usedBytes());
    }
  }

  @Test
  void panelsOnCpuKeepThoseBits() {
    Device device = Fixtures.shared("cpu");
    for (int seed = 0; seed < (THOROUGH ? 16 : 4); seed++) {
      long launches = device.counters().count(Activity.KERNEL);
      DataType<?> type = Fixtures.TYPES.get(seed % 4);
      withSteppedOperands(new Trial<>(device, type, FRACTIONS, seed).withAlpha(), device, seed);
      assertEquals(3, device.counters().count(Activity.KERNEL) - launches);
    }
    assertEquals(0, device.memory().usedBytes());
  }

  private static <T> void withSteppedOperands(Trial<T> trial, Device device, int seed) {
    boolean isBatch = seed % 3 == 0;
    long[] a = isBatch ? new long[] {5, 37, 43} : new long[] {67, 59};
    long[] b = isBatch ? new long[] {5, 43, 35} : new long[] {59, 70};
    long[] c = isBatch ? new long[] {5, 37, 35} : new long[] {67, 70};
    trial.run(
        Blas.portable(device),
        Plan.stepped(a),
        Plan.stepped(b),
        Plan.random(new SplittableRandom(seed), c));
  }

  /** Parts of the result come from other launches than their neighbours. */
  @Test
  void aProductThatIsSplitIsWhole() {
    Device device = Fixtures.shared("cpu");
    Stream stream = device.defaultStream();
    try (DeviceArray<Double> a = device.allocate(FLOAT64, 2, 1501, 16);
        DeviceArray<Double> b = device.allocate(FLOAT64, 2, 16, 2999);
        DeviceArray<Double> c = device.allocate(FLOAT64, 2, 1501, 2999)) {
      stream.forEach(2, 1501, 16, (p, i, l) -> a.set(p, i, l, (double) (p + i)));
      stream.forEach(2, 16, 2999, (p, l, j) -> b.set(p, l, j, (double) (j - p)));
      stream.fill(c, 1.0);
      Blas.portable(device).gemm(stream, 1.0, a, b, 1.0, c);
      Term3<Integer> wrong = (p, i, j) -> c.get(p, i, j) == 16 * (p + i) * (j - p) + 1 ? 0 : 1;
      assertEquals(0, stream.reduce(2, 1501, 2999, wrong, 0, Integer::sum));
    }
  }
}
