package dev.ferry.system.lambda;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Folds in which a warp takes several tiles, or that have three levels, agree with cpu's. */
@Tag("seeded")
class LongFoldsTest {
  /** Whole and partial tiles, several to a run, and more runs than one warp joins. */
  private static final int[] LENGTHS = {513, 2_048, 262_144 + 1_024 + 515, (1 << 20) + 33};

  /** Neither commutative nor associative, so any other tree gives another result. */
  private static int mix(int left, int right) {
    return left * 31 + (right ^ (right >>> 7));
  }

  @Test
  void warpsBuildTheSameTrees() {
    Devices.assumeTimeToCompile(Target.CUDA);
    try (Device cuda = Devices.open(Target.CUDA);
        Device cpu = Devices.open(Target.CPU)) {
      for (int n : LENGTHS) {
        assertEquals(folds(cpu, n), folds(cuda, n), "Seed %s, length %s".formatted(Run.SEED, n));
      }
    }
  }

  private static List<Object> folds(Device device, int n) {
    List<Object> results = new ArrayList<>();
    Stream stream = device.defaultStream();
    SplittableRandom random = new SplittableRandom(Run.SEED);
    try (DeviceArray<Integer> x = device.copyOf(HostArray.of(random.ints(n).toArray()));
        DeviceArray<Integer> y = device.allocate(INT32, n);
        DeviceArray<Double> wild = device.allocate(FLOAT64, n)) {
      DeviceArray<Integer> box = x.subBuffer(0, n / 35 * 35).reshape(n / 35, 5, 7);
      results.add(
          stream.reduce(n / 35, 5, 7, (i, j, k) -> box.get(i, j, k), 0, LongFoldsTest::mix));
      stream.scan(n, i -> x.get(i), LongFoldsTest::mix, y);
      results.add(Arrays.hashCode(y.toIntArray()));
      // This term must run just once, so it is kept between the way up and the way down.
      stream.scan(
          n,
          i -> {
            x.set(i, x.get(i) + 1);
            return x.get(i);
          },
          LongFoldsTest::mix,
          y);
      results.add(Arrays.hashCode(y.toIntArray()));
      results.add(Arrays.hashCode(x.toIntArray()));
      // The terms have many exponents, and some are subnormal.
      stream.forEach(
          n,
          i ->
              wild.set(
                  i,
                  Double.longBitsToDouble(
                      (long) x.get(i) << i % 32 & ~(1L << 62) | (long) y.get(i) << 63)));
      results.add(stream.sum(n, i -> wild.get(i)));
    }
    return results;
  }
}
