package dev.ferry.system.programs;

import static dev.ferry.DataType.INT32;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.probe.Watch;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Opens, uses and closes a device again and again, and prints ten {@link Footprint}s. */
public final class Cycles {
  private Cycles() {}

  /** Takes a {@link Target}, a count, and "leak" to leave the devices open. */
  public static void main(String[] arguments) throws IOException {
    Target target = Target.valueOf(arguments[0]);
    int cycles = Integer.parseInt(arguments[1]);
    boolean leak = List.of(arguments).contains("leak");
    Watch watch = new Watch();
    for (int cycle = 1; cycle <= cycles; cycle++) {
      Device device = target.open(watch);
      use(device, cycle);
      if (!leak) {
        device.close();
        watch.assertClean();
      }
      if (cycle % (cycles / 10) == 0) {
        Footprint.print(watch);
      }
    }
  }

  private static void use(Device device, int value) {
    int[] sent = new int[32 << 10];
    Arrays.fill(sent, value);
    try (DeviceArray<Integer> array = device.copyOf(HostArray.of(sent));
        HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, sent.length)) {
      device.downloadStream().copy(array, pinned);
      device.downloadStream().record().toFuture().join();
      assertArrayEquals(sent, pinned.segment().toArray(JAVA_INT));
    }
  }
}
