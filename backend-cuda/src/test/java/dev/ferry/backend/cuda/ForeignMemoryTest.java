package dev.ferry.backend.cuda;

import static dev.ferry.DataType.INT32;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import java.lang.foreign.Arena;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the driver can tell about foreign pointers, and which way copies between GPUs take. */
@ExtendWith(Installed.class)
class ForeignMemoryTest {
  private static final int[] VALUES = IntStream.range(0, 96 * 80).toArray();

  private static DeviceArray<Integer> adopt(Device device, Object handle, long length) {
    return device.adopt(handle, () -> {}, INT32, ROW_MAJOR, length);
  }

  @Test
  void aPointerThatIsNotEnoughOfThisGpusMemoryIsRefused() {
    Class<IllegalArgumentException> bad = IllegalArgumentException.class;
    try (Context context = new Context(Installed.gpu());
        DeviceMemory theirs = DeviceMemory.allocate(context, 512);
        PinnedMemory pinned = PinnedMemory.allocate(context, 512);
        Device device = Ferry.open("cuda:0");
        Arena arena = Arena.ofConfined()) {
      refuses(bad, () -> adopt(device, theirs.address + 500, 1 << 20), "allocation", 4 << 20);
      refuses(bad, () -> adopt(device, theirs.address + 2, 4), "2 past");
      refuses(bad, () -> adopt(device, pinned.address, 4), "use pin");
      refuses(bad, () -> adopt(device, arena.allocate(16), 4), "not device memory");
      refuses(bad, () -> adopt(device, 0L, 4), "not device memory");
      try (DeviceArray<Integer> whole = adopt(device, theirs.address, 128)) {
        device.defaultStream().copy(HostArray.of(VALUES).subBuffer(0, 128), whole);
      }
      device.synchronize();
      try (DeviceArray<Integer> end = adopt(device, Handles.pointer(theirs.address + 500), 3)) {
        assertArrayEquals(new int[] {125, 126, 127}, end.toIntArray());
      }
    }
  }

  @Test
  void anotherGpusPointerIsRefused() {
    Installed.needStandIn();
    try (Context context = new Context(Installed.gpu());
        DeviceMemory theirs = DeviceMemory.allocate(context, 512);
        Device device = Ferry.open("cuda:1")) {
      refuses(IllegalArgumentException.class, () -> adopt(device, theirs.address, 4), "on cuda:0");
    }
  }

  @Test
  void memoryThatAnotherLibraryPinnedIsUsedAsItIs() {
    try (Context context = new Context(Installed.gpu());
        PinnedMemory theirs = PinnedMemory.allocate(context, 512);
        Device device = Ferry.open("cuda:0");
        HostPinnedArray<Integer> pinned =
            device.pin(HostArray.of(INT32, theirs.segment().orElseThrow().asSlice(8, 8)));
        DeviceArray<Integer> source = device.copyOf(HostArray.of(new int[] {4, 5}))) {
      device.defaultStream().copy(source, pinned);
      assertArrayEquals(new int[] {4, 5}, pinned.toIntArray());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 0})
  void aCopyBetweenGpusIsDirectWhereTheyAllowIt(int allowed) {
    Installed.needStandIn();
    Installed.set("PEER_ACCESS", allowed);
    try (Device first = Ferry.open("cuda:0");
        Device second = Ferry.open("cuda:1");
        DeviceArray<Integer> source = first.copyOf(HostArray.of(VALUES).reshape(96, 80));
        DeviceArray<Integer> same = second.allocate(INT32, 96, 80);
        DeviceArray<Integer> turned = second.allocate(INT32, 80, 96)) {
      Installed.set("COPIES", 0);
      Installed.set("PEER_ACCESSES", 0);
      first.defaultStream().copy(source, same);
      assertEquals(2 - allowed, Installed.get("COPIES"));
      second.defaultStream().copy(source.transpose(), turned);
      assertEquals(2 * allowed, Installed.get("PEER_ACCESSES"));
      assertArrayEquals(VALUES, same.toIntArray());
      assertArrayEquals(VALUES, turned.transpose().toIntArray());
    } finally {
      Installed.set("PEER_ACCESS", 1);
    }
  }

  /** Staging would take a copy for each of its slots, which are smaller than this array. */
  @Test
  void anotherDevicesPinnedArrayIsNotStaged() {
    Installed.needStandIn();
    try (Device first = Ferry.open("cuda:0");
        Device second = Ferry.open("cuda:1");
        HostPinnedArray<Integer> pinned = first.allocatePinned(INT32, 3 << 20);
        DeviceArray<Integer> array = second.allocate(INT32, 3 << 20)) {
      pinned.set(pinned.length() - 1, 7);
      Installed.set("COPIES", 0);
      second.defaultStream().copy(pinned, array);
      pinned.set(pinned.length() - 1, 0);
      second.defaultStream().copy(array, pinned);
      assertEquals(2, Installed.get("COPIES"));
      assertEquals(7, pinned.get(pinned.length() - 1));
    }
  }
}
