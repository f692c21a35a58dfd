package dev.ferry.runtime;

import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.runtime.LateBackend.Talent;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MappingsTest {
  @AutoClose private final Device device = new LateBackend(Talent.HOST, 1 << 30).open();

  @Test
  void eachOfAHundredThousandMappingsFindsItsOwnTwin() {
    int[] data = new int[200_000];
    List<DeviceArray<Integer>> twins =
        IntStream.range(0, 100_000)
            .mapToObj(i -> device.map(HostArray.of(data).subBuffer(2L * i, 2)))
            .toList();
    for (int i = 0; i < data.length; i++) {
      assertSame(
          twins.get(i / 2),
          device.mapped(HostArray.of(data).subBuffer(i, 1)).orElseThrow().owner());
    }
    assertTrue(device.mapped(HostArray.of(data).subBuffer(1, 2)).isEmpty());
    twins.forEach(DeviceArray::close);
    assertEquals(0, device.memory().usedBytes());
  }

  @Test
  void theHaloOfAnEmptyPartIsMapped() {
    HostArray<Integer> part = HostArray.of(new int[0]).reshape(0, 5);
    try (DeviceArray<Integer> twin = device.map(part)) {
      assertSame(twin, device.mapped(part.select(1, 3)).orElseThrow().owner());
      assertEquals(0, part.slice(1, 2, 4).segment().byteSize());
    }
  }

  @Test
  void aReadOnlySegmentIsKnownAsTheArrayThatItHides() {
    int[] data = new int[10];
    HostArray<Integer> hidden =
        HostArray.of(INT32, MemorySegment.ofArray(data).asSlice(8, 16).asReadOnly());
    try (DeviceArray<Integer> twin = device.map(HostArray.of(data))) {
      assertSame(twin, device.mapped(hidden).orElseThrow().owner());
      assertThrows(IllegalStateException.class, () -> device.map(hidden));
    }
    try (DeviceArray<Integer> twin = device.map(hidden)) {
      assertSame(twin, device.mapped(HostArray.of(data).subBuffer(3, 2)).orElseThrow().owner());
      assertTrue(device.mapped(HostArray.of(new int[10]).subBuffer(3, 2)).isEmpty());
      assertThrows(IllegalStateException.class, () -> device.map(HostArray.of(data)));
    }
  }
}
