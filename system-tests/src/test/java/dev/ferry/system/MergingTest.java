package dev.ferry.system;

import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Strings;
import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.system.programs.Series;
import dev.ferry.system.programs.Series.Spread;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.probe.Watch;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Series of small copies on real drivers, which compile and run the kernel that scatters them. */
@Tag("seeded")
class MergingTest {
  private static final String SHARED_MEMORY = "ferry.opencl.sharedMemory";
  private static final int COPIES = 120;
  private static final int LONGEST = 260;
  private static final int BYTES = 2 * COPIES * LONGEST;

  private final SplittableRandom random = new SplittableRandom(Run.SEED);
  private final Watch watch = new Watch();
  private long copies;

  @ParameterizedTest
  @EnumSource(names = {"MINIMAL", "OPENCL", "CUDA"})
  void everySpreadArrivesInFewerCalls(Target target) {
    Run.needs(target);
    try (Device device = open(target);
        HostPinnedArray<Byte> pinned = device.allocatePinned(INT8, BYTES);
        DeviceArray<Byte> first = device.allocate(INT8, BYTES);
        DeviceArray<Byte> second = device.allocate(INT8, BYTES)) {
      Series scattered = new Series(COPIES, 4, Spread.SCATTERED, Spread.SCATTERED, random);
      while (device.info().supports(Capability.KERNELS) && watch.count(Set.of(Call.LAUNCH)) == 0) {
        scattered.queue(device.defaultStream(), first, second);
        device.synchronize();
      }
      long before = watch.count(Call.COMMANDS);
      for (Spread from : Spread.values()) {
        for (Spread to : Spread.values()) {
          for (int length : new int[] {3, LONGEST}) {
            Series series = new Series(COPIES, length, from, to, random);
            check(device, series, pinned, first);
            check(device, series, HostArray.of(new byte[BYTES]), first);
            check(device, series, first, second);
            check(device, series, second, pinned);
          }
        }
      }
      long calls = watch.count(Call.COMMANDS) - before;
      assertTrue(calls < copies, calls + " calls for " + copies + " copies");
    }
    watch.assertClean();
  }

  /** Where the host can address the device's memory, nothing is merged. */
  private Device open(Target target) {
    String before = System.setProperty(SHARED_MEMORY, "false");
    try {
      return target.open(watch);
    } finally {
      System.setProperty(SHARED_MEMORY, Strings.nullToEmpty(before));
    }
  }

  private void check(Device device, Series series, NdArray<Byte> source, NdArray<Byte> target) {
    byte[] sent = scramble(device, source);
    byte[] expected = scramble(device, target);
    device.synchronize();
    series.queue(device.defaultStream(), source, target);
    series.apply(sent, expected);
    copies += COPIES;
    byte[] actual = new byte[BYTES];
    device.downloadStream().copy(target, HostArray.of(actual));
    assertArrayEquals(expected, actual, "seed " + Run.SEED);
  }

  private byte[] scramble(Device device, NdArray<Byte> array) {
    byte[] noise = new byte[BYTES];
    random.nextBytes(noise);
    device.defaultStream().copy(HostArray.of(noise), array);
    return noise;
  }
}
