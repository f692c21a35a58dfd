package dev.ferry.tck.rules;

import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.DataType.UINT8;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.assertAtMost;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Kind.PLAIN;
import static dev.ferry.tck.rig.Rig.MIB;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.rig.Difference;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** Copies between every kind of memory. */
final class CopyRules {

  @Rule("COPY-1")
  void blocksLandAtTheirIndices(Rig rig, Kind from, Kind to) {
    Shadowed<Integer> grid = rig.noise(to, INT32, 5, 4);
    rig.fill(grid, -1);
    rig.copy(rig.noise(from, INT32, 3, 2), grid.slice(0, 1, 4, 1).slice(1, 1, 3, 1));
    rig.copy(
        rig.noise(from, FLOAT64, 4, 5, 6).view("slice:0:1:3:1 slice:1:2:4:1 slice:2:3:5:1"),
        rig.noise(to, FLOAT64, 3, 7, 9).view("slice:0:1:3:1 slice:1:4:6:1 slice:2:6:8:1"));
    rig.copy(rig.noise(from, INT16, ROW_MAJOR, 37, 21), rig.noise(to, INT16, COLUMN_MAJOR, 37, 21));
    rig.assertMatchesShadow();
  }

  @Rule("COPY-1")
  void javaArraysOfEveryTypeRoundTrip(Rig rig) {
    assertRoundTrip(rig, HostArray.of(new byte[] {1, -2, 3}), HostArray.of(new byte[3]));
    assertRoundTrip(rig, HostArray.of(new short[] {1, -2, 3}), HostArray.of(new short[3]));
    assertRoundTrip(rig, HostArray.of(new int[] {1, -2, 3}), HostArray.of(new int[3]));
    assertRoundTrip(rig, HostArray.of(new long[] {1, -2, 3}), HostArray.of(new long[3]));
    assertRoundTrip(rig, HostArray.of(new float[] {1, -2, 3}), HostArray.of(new float[3]));
    assertRoundTrip(rig, HostArray.of(new double[] {1, -2, 3}), HostArray.of(new double[3]));
  }

  private static <T> void assertRoundTrip(Rig rig, HostArray<T> source, HostArray<T> target) {
    rig.stream().copy(rig.keep(rig.device().copyOf(source)), target);
    Difference.assertNone(
        "the Java array",
        source.type(),
        source.segment().toArray(JAVA_BYTE),
        target.segment().toArray(JAVA_BYTE));
  }

  @Rule("COPY-1")
  void typesAndExtentsMustBeEqual(Rig rig) {
    Stream stream = rig.stream();
    Shadowed<Byte> target = rig.noise(DEVICE, INT8, 6, 4);
    NdArray<Byte> array = target.array();
    refuses(
        IllegalArgumentException.class, () -> stream.copy(rig.allocate(UINT8, 6, 4), array), UINT8);
    refuses(
        IllegalArgumentException.class, () -> stream.copy(rig.allocate(INT8, 4, 6), array), 4, 6);
    refuses(IllegalArgumentException.class, () -> stream.copy(rig.allocate(INT8, 24), array), 24);
    refuses(IllegalArgumentException.class, () -> stream.copy(rig.allocate(INT8, 6, 4, 1), array));
    rig.assertMatchesShadow();
  }

  @Rule("COPY-1")
  void stridedDownloadTakesAHandfulOfCalls(Rig rig) {
    int side = (int) Math.min(10, Math.sqrt(Math.sqrt(rig.fit(4_000_000) / 400.0)));
    long length = 100L * side * side * side * side;
    Shadowed<Float> array = rig.noise(DEVICE, FLOAT32, length);
    Shadowed<Float> block = array.reshape(ROW_MAJOR, side, side, 10L * side, 10L * side);
    for (Shadowed<Float> view :
        List.of(
            array.slice(0, 0, length, 2),
            block
                .slice(0, 0, side, 2)
                .slice(1, 0, side, 2)
                .slice(2, 0, 10L * side, 2)
                .slice(3, 1, 10L * side, 2))) {
      int before = rig.probe().calls(Call.COMMANDS);
      rig.copy(view, rig.noise(PLAIN, FLOAT32, view.array().extents()));
      assertAtMost(32, rig.probe().calls(Call.COMMANDS) - before, "Commands to download " + view);
    }
    rig.assertMatchesShadow();
  }

  @Rule("COPY-1")
  void largeStridedCopies(Rig rig, Kind kind) {
    // Above one staging slot, with no extent that a tile or a work group would divide.
    int rows = rig.fit(6 * MIB) / (8 * 259);
    Shadowed<Double> onDevice = rig.noise(DEVICE, FLOAT64, rows, 259);
    Shadowed<Double> other = rig.noise(kind, FLOAT64, COLUMN_MAJOR, rows, 259);
    rig.copy(other, onDevice);
    rig.copy(
        onDevice.slice(1, 1, 258, 1),
        other.reshape(COLUMN_MAJOR, 259, rows).transpose().slice(1, 2, 259, 1));
    rig.assertMatchesShadow();
  }

  @Rule("COPY-2")
  void partialCopyKeepsItsNeighbours(Rig rig, Kind from, Kind to) {
    Shadowed<Byte> source = rig.noise(from, INT8, 600);
    Shadowed<Byte> target = rig.noise(to, INT8, 500);
    for (int length : new int[] {1, 2, 3, 4, 7, 8, 15, 16, 17, 63, 64, 65, 255, 256, 257}) {
      rig.copy(
          source.subBuffer(rig.random().nextInt(300), length),
          target.subBuffer(1 + rig.random().nextInt(200), length));
      rig.assertMatchesShadow();
    }
  }

  @Rule("COPY-2")
  void largeCopiesKeepEveryByte(Rig rig, Kind kind) {
    int bytes = rig.fit(9 * MIB);
    Shadowed<Byte> onDevice = rig.noise(DEVICE, INT8, bytes);
    Shadowed<Byte> other = rig.noise(kind, INT8, bytes);
    for (int length : new int[] {bytes / 128 + 1, bytes / 8 - 1, bytes - 64}) {
      rig.copy(other.subBuffer(7, length), onDevice.subBuffer(33, length));
      rig.copy(onDevice.subBuffer(16, length), other.subBuffer(48, length));
      rig.assertMatchesShadow();
    }
  }

  @Rule("COPY-2")
  void nanPayloadsAndNegativeZeroSurvive(Rig rig, Kind from, Kind to) {
    int[] floats = {0x7fc00001, 0xffc12345, 0x7f800001, 0xff9abcde, 0x80000000, 1, 0x807fffff, -1};
    long[] doubles = {
      0x7ff8000000000001L,
      0xfff8123456789abcL,
      0x7ff0000000000001L,
      0xfff4000000000000L,
      Long.MIN_VALUE,
      1,
      0x800fffffffffffffL,
      -1
    };
    keepsBits(rig, from, to, FLOAT32, MemorySegment.ofArray(floats));
    keepsBits(rig, from, to, COMPLEX64, MemorySegment.ofArray(floats));
    keepsBits(rig, from, to, FLOAT64, MemorySegment.ofArray(doubles));
    keepsBits(rig, from, to, COMPLEX128, MemorySegment.ofArray(doubles));
  }

  private static <T> void keepsBits(
      Rig rig, Kind from, Kind to, DataType<T> type, MemorySegment bits) {
    long length = bits.byteSize() / type.byteSize();
    Shadowed<T> source = rig.holding(bits.toArray(JAVA_BYTE), from, type, ROW_MAJOR, length);
    rig.copy(source, rig.noise(to, type, length));
    rig.copy(source, rig.noise(to, type, length, 3).select(1, 1));
    rig.assertMatchesShadowAndClear();
  }

  @Rule("COPY-3")
  void overlapActsAsIfCopiedAside(Rig rig, Kind kind) {
    Shadowed<Integer> square = rig.noise(kind, INT32, 3, 3);
    rig.copy(square.select(1, 2), square.select(1, 0));
    rig.assertMatchesShadow();
    rig.copy(square, square.transpose());
    rig.copy(square, square);
    for (int length : new int[] {8, rig.fit(5 * MIB) / 8 - 1}) {
      Shadowed<Long> line = rig.noise(kind, INT64, length + 1);
      rig.copy(line.subBuffer(0, length), line.subBuffer(1, length));
      rig.assertMatchesShadow();
      rig.copy(line.subBuffer(1, length), line.subBuffer(0, length));
      rig.assertMatchesShadow();
    }
  }

  @Rule("COPY-3")
  void separatePartsOfOneArrayCopyWithUnequalPitches(Rig rig) {
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, 400);
    rig.copy(
        array.view("sub:3:120 reshape:C:10:12 slice:1:2:9:1"),
        array.view("sub:150:190 reshape:C:10:19 slice:1:5:12:1"));
    rig.copy(array.subBuffer(350, 25), array.subBuffer(375, 25));
    rig.assertMatchesShadow();
  }

  @Rule("COPY-3")
  void overlapIsSeenThroughSeparateWrappers(Rig rig) {
    int[] values = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    rig.stream()
        .copy(HostArray.of(values).reshape(3, 3), HostArray.of(values).reshape(3, 3).transpose());
    assertArrayEquals(new int[] {0, 3, 6, 1, 4, 7, 2, 5, 8}, values);
  }

  @Rule("COPY-4")
  void plainSourceMayChangeAtOnce(Rig rig) {
    for (int length : new int[] {100, rig.fit(5 * MIB) / 4}) {
      Shadowed<Integer> onDevice = rig.noise(DEVICE, INT32, length);
      Shadowed<Integer> before = rig.noise(DEVICE, INT32, length);
      rig.probe().delay(rig.stream());
      rig.copy(before, onDevice);
      int[] values = new int[length];
      Arrays.fill(values, 1);
      rig.stream().copy(HostArray.of(values), onDevice.array());
      Arrays.fill(values, 2);
      System.gc();
      onDevice.expectAll(1);
      rig.assertMatchesShadowAndClear();
    }
  }

  @Rule("COPY-4")
  void plainTargetHoldsTheDataOnReturn(Rig rig) {
    rig.probe().delay(rig.stream());
    DeviceArray<Integer> onDevice = rig.allocate(INT32, 3);
    HostPinnedArray<Integer> pinned = rig.allocatePinned(INT32, 3);
    for (NdArray<Integer> source : List.of(onDevice, pinned)) {
      int value = rig.random().nextInt();
      int[] target = new int[3];
      rig.stream().fill(onDevice, value);
      rig.stream().copy(onDevice, pinned);
      rig.stream().copy(source, HostArray.of(target));
      assertArrayEquals(new int[] {value, value, value}, target);
      rig.stream().fill(HostArray.of(target), 5);
      assertArrayEquals(new int[] {5, 5, 5}, target);
    }
  }

  @Rule("COPY-4")
  void confinedSegmentIsTouchedByTheCallerAlone(Rig rig) {
    int bytes = rig.fit(9 * MIB) / 64 * 64;
    Shadowed<Long> source = rig.noise(DEVICE, INT64, bytes / 64, 8);
    Shadowed<Long> target = rig.noise(DEVICE, INT64, bytes / 64, 8);
    for (Layout layout : Layout.values()) {
      try (Arena arena = Arena.ofConfined()) {
        HostArray<Long> confined =
            HostArray.of(INT64, arena.allocate(bytes)).reshape(layout, bytes / 64, 8);
        rig.stream().fill(confined, 3L);
        rig.stream().copy(source.array(), confined);
        rig.stream().copy(confined, target.array());
      }
      target.expectCopyOf(source);
      rig.assertMatchesShadow();
      rig.fill(target, 0L);
    }
  }

  @Rule("COPY-5")
  void anotherDevicesArraysAreFinishedWithOnReturn(Rig rig) {
    Rig other = rig.independent();
    rig.probe().delay(rig.stream());
    other.probe().delay(other.stream());
    for (Kind here : Kind.values()) {
      for (Kind there : List.of(DEVICE, PINNED)) {
        Shadowed<Short> near = rig.noise(here, INT16, 9, 14);
        Shadowed<Short> far = other.noise(there, INT16, COLUMN_MAJOR, 9, 14);
        other.copy(other.noise(DEVICE, INT16, COLUMN_MAJOR, 9, 14), far);
        rig.copy(far.slice(1, 0, 14, 2), near.slice(1, 3, 10, 1));
        other.fill(far, (short) 3);
        rig.assertMatchesShadow();
        rig.copy(near.select(0, 4), far.select(0, 8));
        rig.copy(far.subBuffer(1, 20), other.noise(DEVICE, INT16, 20));
        other.assertMatchesShadowAndClear();
        rig.assertMatchesShadowAndClear();
      }
    }
    int length = rig.fit(9 * MIB) / 8;
    Shadowed<Long> far = other.noise(DEVICE, INT64, length);
    rig.copy(far, rig.noise(DEVICE, INT64, length));
    other.close();
    rig.assertMatchesShadow();
  }

  @Rule("COPY-5")
  void copiesReachASecondDeviceOfTheBackend(Rig rig) {
    Rig other = rig.onSecondDevice();
    int length = Math.min(rig.fit(5 * MIB), other.fit(5 * MIB)) / 8;
    for (Kind kind : List.of(DEVICE, PINNED)) {
      Shadowed<Long> far = other.noise(kind, INT64, length);
      Shadowed<Long> near = rig.noise(DEVICE, INT64, length);
      rig.copy(far.subBuffer(1, length / 2), near.subBuffer(0, length / 2));
      other.copy(near.slice(0, length - 100, length, 2), far.subBuffer(3, 50));
      other.assertMatchesShadowAndClear();
      rig.assertMatchesShadowAndClear();
    }
  }
}
