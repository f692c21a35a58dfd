package dev.ferry.system.lambda;

import static dev.ferry.DataType.INT32;
import static dev.ferry.tck.rig.Expectations.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.Body1;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Stream;
import dev.ferry.Term1;
import dev.ferry.system.watch.Target;
import org.junit.jupiter.api.Test;

/** A kernel that no item can finish is reported by what its Java throws (LAMBDA-4). */
class SureFailuresTest {
  @Test
  void aBadIndexThatTheItemNeverMeetsIsNotBlamed() {
    try (Device device = Devices.open(Target.CPU);
        DeviceArray<Integer> x = device.allocate(INT32, 2)) {
      Body1 body =
          i -> {
            if (x.get(i) == 0) {
              throw new IllegalStateException("empty");
            }
            x.set(7, 1);
          };
      assertThrows(
          DeviceException.class,
          () -> {
            device.defaultStream().forEach(1, body);
            device.synchronize();
          });
      assertEquals(
          "java.lang.IllegalStateException: empty",
          String.valueOf(device.failure().orElseThrow().getCause()));
    }
  }

  @Test
  void aTermThatNeverReturnsIsNotBlamedOnItsCombiner() {
    DeviceArray<Float> missing = null;
    Term1<Float> unwritten =
        i -> {
          throw new IllegalStateException("unwritten");
        };
    try (Device device = Devices.open(Target.CPU)) {
      Stream stream = device.defaultStream();
      assertThrows(
          NullPointerException.class, () -> stream.reduce(4, i -> missing.get(i), 0f, Float::sum));
      DeviceException failure =
          assertThrows(DeviceException.class, () -> stream.reduce(4, unwritten, 0f, Float::sum));
      assertMentions(failure.getMessage(), "item 0", "unwritten");
    }
  }
}
