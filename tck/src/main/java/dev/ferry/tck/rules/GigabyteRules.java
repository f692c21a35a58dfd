package dev.ferry.tck.rules;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.tck.rig.Rig.GIB;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Rig;

/** Arrays past the reach of 32 bits. */
final class GigabyteRules {
  @Rule(value = "ARRAY-1", thorough = true)
  void pinnedArrayAboveTwoGibibytesRoundTrips(Rig rig) {
    long bytes = 2_384_040_000L;
    HostPinnedArray<Byte> pinned = rig.allocatePinned(INT8, bytes);
    DeviceArray<Byte> onDevice = rig.allocate(INT8, bytes);
    long[] marked = {0, 2 * GIB - 1, 2 * GIB, bytes - 1};
    for (int k = 0; k < marked.length; k++) {
      pinned.set(marked[k], (byte) (k + 1));
    }
    rig.stream().copy(pinned, onDevice);
    rig.stream().fill(pinned, (byte) -1);
    rig.stream().copy(onDevice, pinned);
    for (int k = 0; k < marked.length; k++) {
      assertEquals((byte) (k + 1), pinned.get(marked[k]), "Byte " + marked[k]);
    }
    assertEquals((byte) 0, pinned.get(bytes - 2));
  }

  @Rule(value = "FILL-1", thorough = true)
  void fillAboveTwoGibibytes(Rig rig) {
    long length = (1L << 28) + 1;
    DeviceArray<Double> array = rig.allocate(FLOAT64, length);
    rig.stream().fill(array, 1.5);
    rig.stream().fill(array.slice(0, 0, length, 1L << 25), 2.5);
    // Plain copies read each sample between its neighbours, which a wrong stride would mix up.
    for (long place = 0; place < length; place += 1L << 25) {
      long from = Math.max(0, place - 1);
      double[] window = new double[(int) (Math.min(length, place + 2) - from)];
      rig.stream().copy(array.subBuffer(from, window.length), HostArray.of(window));
      for (int k = 0; k < window.length; k++) {
        assertEquals(from + k == place ? 2.5 : 1.5, window[k], "Element " + (from + k));
      }
    }
  }

  @Rule(value = "VIEW-1", thorough = true)
  void viewsPastFourGibibytesFindTheirPlace(Rig rig) {
    long far = 4 * GIB / 8;
    DeviceArray<Long> array = rig.allocate(INT64, far + 8);
    Stream stream = rig.stream();
    stream.copy(HostArray.of(new long[] {1, 2}), array.subBuffer(far + 1, 2));
    stream.fill(array.subBuffer(far + 3, 1), 3L);
    stream.fill(array.slice(0, 4, far + 8, far), 4L);
    stream.copy(array.subBuffer(far + 1, 2), array.slice(0, 6, far + 8, far));
    long[] values = new long[8];
    stream.copy(array.subBuffer(far, 8), HostArray.of(values));
    assertArrayEquals(new long[] {0, 1, 2, 3, 4, 0, 2, 0}, values, "The last elements");
    stream.copy(array.subBuffer(0, 8), HostArray.of(values));
    assertArrayEquals(new long[] {0, 0, 0, 0, 4, 0, 1, 0}, values, "The first elements");
  }
}
