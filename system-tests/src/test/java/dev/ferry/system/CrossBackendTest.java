package dev.ferry.system;

import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.probe.Watch;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** COPY-5 between two backends, which the kit cannot test because it is given one. */
class CrossBackendTest {
  /** Together more than a staging slot, and than the buffer between two devices. */
  private static final int ROWS = 1_501;

  private static final int COLUMNS = 1_499;

  @ParameterizedTest
  @CsvSource({
    "CPU, OPENCL",
    "CPU, CUDA",
    "OPENCL, CPU",
    "OPENCL, CUDA",
    "CUDA, CPU",
    "CUDA, OPENCL"
  })
  void aViewOnOneBackendArrivesOnAnother(Target from, Target to) {
    Run.needs(from);
    Run.needs(to);
    int[] noise = new SplittableRandom(Run.SEED).ints(ROWS * COLUMNS).toArray();
    Watch watch = new Watch();
    try (Device first = from.open(watch);
        Device second = to.open(watch);
        DeviceArray<Integer> source = first.allocate(INT32, ROWS, COLUMNS);
        HostPinnedArray<Integer> pinnedSource = first.allocatePinned(INT32, ROWS, COLUMNS);
        DeviceArray<Integer> target = second.allocate(INT32, COLUMNS, ROWS + 1);
        HostPinnedArray<Integer> pinnedTarget = second.allocatePinned(INT32, COLUMNS, ROWS + 1)) {
      for (NdArray<Integer> a : List.of(source, pinnedSource)) {
        for (NdArray<Integer> b : List.of(target, pinnedTarget)) {
          noise[0]++;
          first.uploadStream().copy(HostArray.of(noise).reshape(ROWS, COLUMNS), a);
          second.computeStream().fill(b, -1);
          (a == source ? first : second)
              .defaultStream()
              .copy(a.transpose(), b.slice(1, 1, ROWS + 1));
          first.computeStream().fill(a, 0);
          int[] arrived = new int[COLUMNS * (ROWS + 1)];
          second.downloadStream().copy(b, HostArray.of(arrived).reshape(b.extents()));
          assertArrayEquals(transposedBesideMinusOnes(noise), arrived);
        }
      }
    }
    watch.assertClean();
  }

  private static int[] transposedBesideMinusOnes(int[] matrix) {
    int[] result = new int[COLUMNS * (ROWS + 1)];
    for (int i = 0; i < result.length; i++) {
      int row = i % (ROWS + 1) - 1;
      result[i] = row < 0 ? -1 : matrix[row * COLUMNS + i / (ROWS + 1)];
    }
    return result;
  }
}
