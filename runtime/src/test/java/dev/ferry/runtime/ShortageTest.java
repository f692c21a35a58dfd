package dev.ferry.runtime;

import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A driver that is short of memory for a kernel or a command has not failed (MEM-2). */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ShortageTest {
  private static final Kernel KERNEL = Kernel.builder("k").inOut("y", INT32).c("y[i]++;").build();

  private final LateBackend backend = new LateBackend(Talent.STRIDED_ANYWHERE, 1 << 20);
  private final Device device = backend.open();
  private final Stream stream = device.defaultStream();
  private final DeviceArray<Integer> array = device.allocate(INT32, 8);

  @AfterEach
  void close() {
    assertEquals(Optional.empty(), device.failure());
    array.close();
    device.close();
  }

  /** Leaves the driver no room but that of a closed array, which has work in flight. */
  private void fillTheDeviceWithAClosedArray() {
    try (DeviceArray<Byte> closed = device.allocate(INT8, 4096)) {
      device.uploadStream().fill(closed, (byte) 1);
    }
    backend.capacityBytes = backend.allocatedBytes;
    backend.workingBytes = 4096;
  }

  private int[] contents() {
    int[] seen = new int[8];
    stream.copy(array, HostArray.of(seen));
    return seen;
  }

  @Test
  void compilingFreesMemoryAndTriesAgain() {
    fillTheDeviceWithAClosedArray();
    stream.launch(KERNEL, 8, array);
    assertEquals(32, device.memory().reservedBytes());
  }

  @Test
  void soDoesAReductionForItsWorkspace() {
    LateBackend host = new LateBackend(Talent.HOST, 1 << 20);
    try (Device full = host.open();
        DeviceArray<Integer> x = full.copyOf(HostArray.of(new int[] {3, 4, 5}))) {
      try (DeviceArray<Byte> closed = full.allocate(INT8, 1 << 17)) {
        full.uploadStream().fill(closed, (byte) 1);
      }
      host.capacityBytes = host.allocatedBytes;
      assertEquals(12, full.defaultStream().reduce(3, i -> x.get(i), 0, Integer::sum));
    }
  }

  @Test
  void soDoesALaunch() {
    stream.launch(KERNEL, 8, array);
    fillTheDeviceWithAClosedArray();
    stream.launch(KERNEL, 8, array);
    assertEquals(32, device.memory().reservedBytes());
  }

  @Test
  void aLaunchThatNeverHasRoomThrowsAndLeavesANewArrayZero() {
    stream.launch(KERNEL, 0, array);
    backend.capacityBytes = backend.allocatedBytes;
    backend.workingBytes = 4096;
    DeviceOutOfMemoryException e =
        assertThrows(DeviceOutOfMemoryException.class, () -> stream.launch(KERNEL, 8, array));
    assertEquals(OptionalLong.empty(), e.requestedBytes());
    assertArrayEquals(new int[8], contents());
  }

  @Test
  void fillsAndStridedCopiesFindAnotherWay() {
    backend.capacityBytes = backend.allocatedBytes;
    backend.workingBytes = 4096;
    stream.fill(array.subBuffer(0, 2), 7);
    stream.copy(array.subBuffer(0, 2), array.slice(0, 4, 8, 2));
    assertArrayEquals(new int[] {7, 7, 0, 0, 7, 0, 7, 0}, contents());
  }

  @Property(seed = "1", tries = 50)
  void aRefusalHasItsFiguresAndNamesTheLargestArrays(@ForAll long seed) {
    Random random = new Random(seed);
    try (Device limited =
        Ferry.open(backend, 0, DeviceOptions.defaults().withMemoryLimit(100_000))) {
      List<DeviceArray<Byte>> open = new ArrayList<>();
      for (int i = 0; i < 200; i++) {
        open.add(limited.allocate(INT8, 1 + random.nextInt(400)).named("a"));
        if (open.size() > 5 && random.nextBoolean()) {
          open.remove(random.nextInt(open.size())).close();
        }
      }
      DeviceOutOfMemoryException e =
          assertThrows(DeviceOutOfMemoryException.class, () -> limited.allocate(INT8, 100_000));
      assertEquals(OptionalLong.of(100_000), e.requestedBytes());
      assertEquals(OptionalLong.of(limited.memory().usedBytes()), e.usedBytes());
      assertEquals(OptionalLong.of(100_000), e.limitBytes());
      open.sort(Comparator.comparingLong(each -> -each.length()));
      List<String> largest =
          open.stream().limit(5).map(each -> "'a' " + each.length() + " bytes").toList();
      assertTrue(e.getMessage().endsWith(String.join(", ", largest) + "."), e.getMessage());
      open.forEach(DeviceArray::close);
    }
  }
}
