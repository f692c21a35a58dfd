package dev.ferry.backend.cpu;

import static dev.ferry.DataType.INT32;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Access;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

/** Native segments as adopted and pinned arrays. */
class ForeignSegmentsTest {
  private static DeviceArray<Integer> adopt(Device device, Object handle, long length) {
    return device.adopt(handle, () -> {}, INT32, ROW_MAJOR, length);
  }

  @Test
  void aSegmentGivesItsSizeAndAccess() {
    try (Arena arena = Arena.ofConfined();
        Device device = Ferry.open("cpu")) {
      MemorySegment bytes = arena.allocateFrom(JAVA_INT, 1, 2, 3, 4).asSlice(4);
      refuses(IllegalArgumentException.class, () -> adopt(device, bytes, 4), 12, 16);
      refuses(IllegalArgumentException.class, () -> adopt(device, 0L, 4), "address 0");
      try (DeviceArray<Integer> x = adopt(device, bytes.asReadOnly(), 3)) {
        assertEquals(Access.READ_ONLY, x.access());
        assertEquals(9, device.defaultStream().sum(3, i -> x.get(i)).doubleValue());
      }
    }
  }

  @Test
  void anArrayWhoseArenaHasClosedIsClosed() {
    try (Device device = Ferry.open("cpu")) {
      DeviceArray<Integer> adopted;
      HostPinnedArray<Integer> pinned;
      try (Arena arena = Arena.ofConfined()) {
        adopted = adopt(device, arena.allocate(JAVA_INT, 4), 4);
        pinned = device.pin(HostArray.of(INT32, arena.allocate(JAVA_INT, 4)));
      }
      try (adopted;
          pinned) {
        refuses(IllegalStateException.class, () -> device.defaultStream().fill(adopted, 1));
        refuses(IllegalStateException.class, () -> pinned.get(0));
      }
    }
  }
}
