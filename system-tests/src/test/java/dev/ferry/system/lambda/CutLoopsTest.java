package dev.ferry.system.lambda;

import static dev.ferry.DataType.INT32;
import static dev.ferry.tck.rig.Expectations.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.HostArray;
import dev.ferry.system.watch.Target;
import org.junit.jupiter.api.Test;

/** A driver that cuts a loop short fails the device, and does not end the JVM (LAMBDA-4). */
class CutLoopsTest {
  /** The loop's test proves the index, which is terabytes away if the loop ends early. */
  @Test
  void anIndexThatALoopProvesStaysInBounds() {
    long step = 1L << 30;
    try (Device device = Devices.open(Target.OPENCL);
        DeviceArray<Long> given =
            device.copyOf(HostArray.of(new long[] {70_000 * step + 3, step}));
        DeviceArray<Integer> x = device.allocate(INT32, 8)) {
      device
          .defaultStream()
          .forEach(
              1,
              i -> {
                long at = given.get(0);
                while (at >= 8) {
                  at -= given.get(1);
                }
                if (at >= 0) {
                  x.set(at, x.get(at) + 1);
                  x.atomicAdd(at, 2);
                }
              });
      assertEquals(3, x.get(3));
    } catch (DeviceException cut) {
      assertMentions(cut.getMessage(), "did not finish", "Rusticl");
    }
  }
}
