package dev.ferry.backend.opencl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.jocl.CL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Device, pinned and shared memory, and what a shortage looks like. */
class AllocatorTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void neverPromisesMoreThanTheDeviceHas(boolean sharing) {
    Tuning tuning = tuning(sharing);
    Context context = Installed.hardware().newContext();
    try (Allocator allocator =
        new Allocator(context, 1_000_000, Installed.hardware().pinnedFlags(), tuning)) {
      try (Memory _ = allocator.device(600_000)) {
        String message =
            assertThrows(DeviceOutOfMemoryException.class, () -> allocator.device(400_001))
                .getMessage();
        assertEquals(
            "400001 bytes do not fit: 600000 of the device's 1000000 are allocated", message);
      }
      allocator.device(1_000_000).close();
    } finally {
      context.release();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRefusalIsAShortageWithJoclsExceptionsOnOrOff(boolean exceptions) {
    Hardware hardware = Installed.hardware();
    Context context = hardware.newContext();
    CL.setExceptionsEnabled(exceptions);
    try (Allocator plain =
            new Allocator(context, 1L << 60, Installed.hardware().pinnedFlags(), Tuning.GPU);
        Allocator tuned =
            new Allocator(
                context, 1L << 60, Installed.hardware().pinnedFlags(), Tuning.of(hardware))) {
      for (Allocator allocator : new Allocator[] {plain, tuned}) {
        assertThrows(DeviceOutOfMemoryException.class, () -> allocator.device(1L << 60));
        assertThrows(DeviceOutOfMemoryException.class, () -> allocator.pinned(1L << 60));
        allocator.device(1).close();
      }
      String log =
          assertThrows(IllegalArgumentException.class, () -> context.build("nonsense", ""))
              .getMessage();
      assertTrue(log.contains("nonsense"), log);
    } finally {
      CL.setExceptionsEnabled(false);
      context.release();
    }
  }

  @Test
  void smallSharedAllocationsStayApartAndGiveAllTheirRoomBack() {
    Tuning tuning = tuning(true);
    Context context = Installed.hardware().newContext();
    try (Allocator allocator =
        new Allocator(context, 64 << 20, Installed.hardware().pinnedFlags(), tuning)) {
      Random random = new Random(1);
      List<OpenClMemory> open = new ArrayList<>();
      for (int i = 0; i < 6000; i++) {
        open.add(allocator.device(1 + random.nextInt(i % 100 == 0 ? 300_000 : 200)));
        if (i % 3 == 0) {
          open.remove(random.nextInt(open.size())).close();
        }
      }
      open.sort(Comparator.comparingLong(memory -> memory.host().address()));
      for (int i = 1; i < open.size(); i++) {
        assertTrue(open.get(i).host().asOverlappingSlice(open.get(i - 1).host()).isEmpty());
      }
      open.forEach(Memory::close);
      allocator.device(64 << 20).close();
    } finally {
      context.release();
    }
  }

  @Test
  void theHostAndCommandsSeeEachOthersWritesToSharedMemory() {
    try (Rig rig = new Rig(tuning(true))) {
      Memory memory = rig.device(4);
      MemorySegment segment = memory.segment().orElseThrow().fill((byte) 1);
      rig.queue.tryFill(new Region(memory, 1, 1, new long[0], new long[0]), new byte[] {2});
      rig.queue.tryCopy(
          new Region(memory, 0, 1, new long[] {2}, new long[] {1}),
          new Region(memory, 2, 1, new long[] {2}, new long[] {1}));
      rig.finish();
      assertArrayEquals(new byte[] {1, 2, 1, 2}, segment.toArray(JAVA_BYTE));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @EnabledIfSystemProperty(named = "ferry.tck.thorough", matches = "true")
  void fillsAndDownloadsPastTwoGibibytesOrToTheLimit(boolean sharing) {
    long byteSize = Math.min(2_384_040_000L, Installed.hardware().info(0).maxAllocationBytes());
    try (Rig rig = new Rig(tuning(sharing));
        Memory pinned = rig.driver.allocatePinned(byteSize)) {
      Memory device = rig.device(byteSize);
      rig.queue.tryFill(new Region(device, 0, byteSize, new long[0], new long[0]), new byte[] {7});
      rig.queue.copy(device, 0, pinned, 0, byteSize);
      rig.finish();
      MemorySegment bytes = pinned.segment().orElseThrow();
      assertEquals(7, bytes.get(JAVA_BYTE, 0));
      assertEquals(-1, bytes.asSlice(1).mismatch(bytes.asSlice(0, byteSize - 1)));
    }
  }

  private static Tuning tuning(boolean sharing) {
    Tuning tuning = Tuning.of(Installed.hardware());
    assumeTrue(!sharing || tuning.sharesMemory(), "the device does not share memory with the host");
    return sharing ? tuning : tuning.withoutSharing();
  }
}
