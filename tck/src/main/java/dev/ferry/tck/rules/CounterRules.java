package dev.ferry.tck.rules;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.INT32;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rules.Steps.hold;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Counters;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Profile.Activity;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Rig;
import java.util.List;

/** A device's totals. */
final class CounterRules {
  @Rule("COUNT-1")
  void countersAddUpEveryStreamClosedOnesToo(Rig rig) {
    Device device = rig.device();
    DeviceArray<Integer> array = rig.allocate(INT32, 100);
    HostPinnedArray<Integer> pinned = rig.allocatePinned(INT32, 100);
    DeviceArray<Integer> far = rig.another(Rig.options()).allocate(INT32, 5);
    Counters before = device.counters();
    try (Stream stream = device.newStream("brief")) {
      stream.copy(pinned, array);
      stream.fill(array.subBuffer(0, 7), 1);
    }
    device.synchronize();
    rig.stream().copy(HostArray.of(new int[10]), array.subBuffer(3, 10));
    rig.stream().copy(array.slice(0, 0, 100, 4), pinned.subBuffer(0, 25));
    rig.stream().copy(far, array.subBuffer(0, 5));
    rig.stream().fill(array.subBuffer(0, 0), 1);
    refuses(IllegalArgumentException.class, () -> rig.stream().copy(far, array));
    Counters after = device.counters();
    assertEquals(List.of(2L, 440L), figures(after, Activity.UPLOAD));
    assertEquals(List.of(1L, 100L), figures(after, Activity.DOWNLOAD));
    assertEquals(List.of(1L, 20L), figures(after, Activity.DEVICE_COPY));
    assertEquals(List.of(1L, 28L), figures(after, Activity.FILL));
    assertEquals(List.of(0L, 0L), figures(before, Activity.UPLOAD), "Earlier counters");
  }

  private static List<Long> figures(Counters counters, Activity activity) {
    return List.of(counters.count(activity), counters.bytes(activity));
  }

  @Rule(value = "COUNT-1", needs = KERNELS)
  void countersShowWorkInFlightWithoutWaitingForIt(Rig rig) {
    DeviceArray<Integer> array = rig.noise(DEVICE, INT32, 100).onDevice();
    Stream stream = hold(rig, rig.stream());
    for (int k = 0; k < 3; k++) {
      stream.launch(Kernels.ADD, 100, 1, array);
    }
    Counters held = rig.device().counters();
    rig.probe().release();
    assertEquals(3, held.inFlight(), "Operations in flight");
    assertEquals(3, held.count(Activity.KERNEL), "Launches");
    stream.synchronize();
    assertEquals(0, rig.device().counters().inFlight(), "Operations in flight");
  }

  @Rule("COUNT-1")
  void countersTellPoolHitsFromMisses(Rig rig) {
    Device device = rig.device();
    int hits = Rig.options().usesPool() ? 4 : 0;
    for (int k = 0; k < 3; k++) {
      device.allocate(INT32, 100).close();
      device.allocatePinned(INT32, 100).close();
      device.allocate(INT32, 0).close();
    }
    assertEquals(hits, device.counters().poolHits(), "poolHits");
    assertEquals(6 - hits, device.counters().poolMisses(), "poolMisses");
  }
}
