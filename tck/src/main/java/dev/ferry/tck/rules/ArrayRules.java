package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.READ_WRITE;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Kind.PLAIN;
import static dev.ferry.tck.rig.Rig.MIB;
import static dev.ferry.tck.rules.Steps.assertWorks;
import static dev.ferry.tck.rules.Steps.recycled;
import static dev.ferry.tck.rules.Steps.strides;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.HostArray;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Shapes, sizes and the first contents of arrays. */
final class ArrayRules {
  private static final long[] UNEQUAL = {3, 2, 4, 1, 2, 3, 1, 2};

  @Rule("ARRAY-1")
  void everyTypeRankAndLayoutRoundTrips(Rig rig, Layout layout) {
    for (DataType<?> type : DataType.values()) {
      for (int rank = 0; rank <= UNEQUAL.length; rank++) {
        roundTrip(rig, type, layout, Arrays.copyOf(UNEQUAL, rank));
      }
    }
  }

  private static <T> void roundTrip(Rig rig, DataType<T> type, Layout layout, long[] extents) {
    Shadowed<T> onDevice = rig.fresh(DEVICE, type, layout, extents);
    rig.copy(rig.noise(PINNED, type, layout, extents), onDevice);
    rig.copy(onDevice, rig.noise(PINNED, type, layout, extents));
    assertEquals(extents.length, onDevice.array().rank());
    assertTrue(onDevice.array().isContiguous(layout));
    rig.assertMatchesShadowAndClear();
  }

  @Rule("ARRAY-1")
  void extentsAndStridesCountElements(Rig rig, Kind kind) {
    NdArray<Double> rows = rig.fresh(kind, FLOAT64, ROW_MAJOR, 3, 5, 7).array();
    NdArray<Double> columns = rig.fresh(kind, FLOAT64, COLUMN_MAJOR, 3, 5, 7).array();
    assertArrayEquals(new long[] {3, 5, 7}, columns.extents());
    assertArrayEquals(new long[] {35, 7, 1}, strides(rows));
    assertArrayEquals(new long[] {1, 3, 15}, strides(columns));
    assertEquals(105, rows.length());
    assertEquals(840, rows.byteSize());
    assertEquals(1, rig.fresh(kind, FLOAT64, ROW_MAJOR).array().length());
  }

  @Rule("ARRAY-1")
  void rankNineAndNegativeExtentsAreRefused(Rig rig) {
    Device device = rig.device();
    long[] nine = {1, 1, 1, 1, 1, 1, 1, 1, 1};
    refuses(IllegalArgumentException.class, () -> device.allocate(INT8, nine), 9);
    refuses(IllegalArgumentException.class, () -> device.allocatePinned(INT8, nine), 9);
    refuses(IllegalArgumentException.class, () -> rig.allocate(INT8, 1).reshape(nine), 9);
    refuses(IllegalArgumentException.class, () -> device.allocate(INT8, 4, -3), -3);
  }

  @Rule("ARRAY-1")
  void aboveTheLargestAllocationIsOutOfMemory(Rig rig) {
    long tooMany = Math.min(rig.info().maxAllocationBytes(), Long.MAX_VALUE - 1) + 1;
    refuses(DeviceOutOfMemoryException.class, () -> rig.device().allocate(INT8, tooMany));
    refuses(DeviceOutOfMemoryException.class, () -> rig.device().allocatePinned(INT8, tooMany));
    refuses(DeviceOutOfMemoryException.class, () -> rig.device().allocate(INT8, Long.MAX_VALUE));
    assertWorks(rig);
  }

  @Rule("ARRAY-1")
  void largeArrayWorksToItsLastByte(Rig rig) {
    int bytes = rig.fit(16 * MIB);
    Shadowed<Byte> array = rig.noise(DEVICE, INT8, bytes);
    Shadowed<Byte> pinned = rig.noise(PINNED, INT8, bytes);
    rig.copy(pinned.subBuffer(bytes - 19, 19), array.subBuffer(bytes - 19, 19));
    rig.copy(array.subBuffer(bytes - 40, 7), pinned.subBuffer(bytes - 7, 7));
    rig.assertMatchesShadow();
  }

  @Rule("ARRAY-2")
  void workOnNoElementsDoesNothing(Rig rig, Kind kind) {
    Shadowed<Float> parent = rig.noise(kind, FLOAT32, 10);
    rig.device().synchronize();
    int commands = rig.probe().calls(Call.COMMANDS);
    for (Kind other : Kind.values()) {
      Shadowed<Float> empty = rig.fresh(other, FLOAT32, ROW_MAJOR, 0);
      rig.copy(empty, parent.subBuffer(10, 0));
      rig.copy(parent.subBuffer(4, 0), empty);
      rig.fill(empty, 1f);
      rig.copy(
          rig.fresh(other, FLOAT32, COLUMN_MAJOR, 3, 0, 5),
          rig.fresh(kind, FLOAT32, ROW_MAJOR, 3, 0, 5));
      assertEquals(0, empty.array().length());
    }
    rig.fill(parent.slice(0, 7, 7, 2), 1f);
    assertEquals(commands, rig.probe().calls(Call.COMMANDS), "Commands given to the driver");
    rig.assertMatchesShadow();
  }

  @Rule("ARRAY-2")
  void emptyArraysCanBeMappedAndCopied(Rig rig) {
    for (HostArray<Integer> empty :
        List.of(HostArray.of(new int[0]), rig.allocatePinned(INT32, 0))) {
      assertEquals(0, rig.keep(rig.device().map(empty)).length());
      rig.stream().toDevice(empty);
      rig.stream().fromDevice(empty);
      assertEquals(0, rig.keep(rig.device().copyOf(empty)).length());
      assertEquals(0, empty.segment().byteSize());
    }
    HostArray<Double> grid = HostArray.of(new double[0]).reshape(0, 5);
    rig.keep(rig.device().map(grid));
    rig.stream().toDevice(grid.select(1, 3));
  }

  @Rule("ARRAY-2")
  void workOnNoElementsIsStillChecked(Rig rig) {
    Stream stream = rig.stream();
    DeviceArray<Float> empty = rig.allocate(FLOAT32, 0, 3);
    refuses(IllegalArgumentException.class, () -> stream.copy(empty, rig.allocate(FLOAT32, 0, 4)));
    refuses(IllegalArgumentException.class, () -> stream.fill(empty.withAccess(READ_ONLY), 1f));
    refuses(IndexOutOfBoundsException.class, () -> empty.subBuffer(1, 0));
    empty.close();
    refuses(IllegalStateException.class, () -> stream.fill(empty, 1f));
  }

  @Rule("ARRAY-2")
  void sizesThatOverflowAreRefused(Rig rig) {
    long big = 1L << 40;
    for (long[] extents :
        new long[][] {{Long.MAX_VALUE / 2}, {big, big, 0}, {big, 0, big}, {0, big, big}}) {
      refuses(IllegalArgumentException.class, () -> rig.device().allocate(FLOAT64, extents));
      refuses(IllegalArgumentException.class, () -> rig.device().allocatePinned(FLOAT64, extents));
    }
    assertWorks(rig);
  }

  @Rule("ARRAY-3")
  void newArrayReadsAsZeroByEveryRoute(Rig rig) {
    for (Kind kind : List.of(DEVICE, PINNED)) {
      for (Kind other : Kind.values()) {
        rig.copy(recycled(rig, kind), rig.noise(other, INT32, 301));
        rig.copy(recycled(rig, kind).slice(0, 1, 300, 3), rig.noise(other, INT32, 100));
        rig.copy(rig.noise(other, INT32, 300), recycled(rig, kind).subBuffer(0, 300));
        rig.copy(rig.noise(other, INT32, 151), recycled(rig, kind).slice(0, 0, 301, 2));
        rig.assertMatchesShadowAndClear();
      }
      rig.fill(recycled(rig, kind).slice(0, 0, 301, 300), 7);
      Shadowed<Integer> itself = recycled(rig, kind);
      rig.copy(itself, itself);
      rig.assertMatchesShadowAndClear();
    }
    assertEquals(0, recycled(rig, PINNED).host().get(300));
    rig.set(recycled(rig, PINNED), 5, 9);
    rig.assertMatchesShadow();
  }

  @Rule("ARRAY-4")
  void deviceStorageIsSeparateFromHostStorage(Rig rig) {
    for (Kind kind : List.of(PINNED, PLAIN)) {
      Shadowed<Long> onDevice = rig.noise(DEVICE, INT64, 512);
      Shadowed<Long> host = rig.noise(kind, INT64, 512);
      rig.assertMatchesShadow();
      rig.copy(host, onDevice);
      rig.set(host, 3, 42L);
      rig.assertMatchesShadow();
      rig.copy(onDevice, host);
      rig.fill(onDevice, -1L);
      rig.assertMatchesShadowAndClear();
    }
  }

  @Rule("ARRAY-4")
  void allocationsDoNotShareBytes(Rig rig) {
    for (int bytes = 1; bytes <= 4096; bytes = bytes * 3 / 2 + 1) {
      rig.noise(DEVICE, INT8, bytes);
      rig.noise(PINNED, INT8, bytes);
      rig.noise(DEVICE, INT8, bytes);
    }
    rig.assertMatchesShadow();
  }

  @Rule("ARRAY-5")
  void copyOfKeepsAContiguousLayout(Rig rig, Kind kind) {
    Shadowed<Short> columns = rig.noise(kind, INT16, COLUMN_MAJOR, 4, 6);
    assertCopyOf(rig, columns, COLUMN_MAJOR);
    assertCopyOf(rig, columns.transpose(), ROW_MAJOR);
    assertCopyOf(rig, columns.slice(0, 1, 4, 1), ROW_MAJOR);
  }

  private static <T> void assertCopyOf(Rig rig, Shadowed<T> source, Layout layout) {
    DeviceArray<T> copy = rig.keep(rig.device().copyOf(source.array().withAccess(READ_ONLY)));
    assertEquals(READ_WRITE, copy.access());
    assertTrue(copy.isContiguous(layout), () -> "The copy of " + source + " is not " + layout);
    Shadowed<T> back = rig.noise(PLAIN, copy.type(), copy.extents());
    rig.stream().copy(copy, back.array());
    back.expectCopyOf(source);
    rig.assertMatchesShadow();
  }

  @Rule("ARRAY-5")
  void twinKeepsTheHostLayout(Rig rig, Layout layout) {
    HostArray<Float> host = HostArray.of(new float[24]).reshape(layout, 4, 6);
    DeviceArray<Float> twin = rig.keep(rig.device().map(host.withAccess(READ_ONLY)));
    assertEquals(READ_WRITE, twin.access());
    assertArrayEquals(strides(host), strides(twin));
  }

  @Rule("ARRAY-6")
  void segmentsWrapInNativeOrderAtAnyAlignment(Rig rig) {
    DeviceArray<Long> onDevice = rig.allocate(INT64, 2);
    long[] values = {0x0102030405060708L, -2};
    for (int skew = 0; skew < 8; skew++) {
      MemorySegment segment = Arena.ofAuto().allocate(32, 16).asSlice(skew, 16);
      segment.asByteBuffer().order(ByteOrder.nativeOrder()).putLong(values[0]).putLong(values[1]);
      HostArray<Long> wrapped = HostArray.of(INT64, segment);
      assertEquals(values[0], wrapped.get(0));
      long[] back = new long[2];
      rig.stream().copy(wrapped, onDevice);
      rig.stream().copy(onDevice, HostArray.of(back));
      assertArrayEquals(values, back);
    }
  }

  @Rule("ARRAY-6")
  void partialAndReadOnlySegments(Rig rig) {
    MemorySegment ten = MemorySegment.ofArray(new byte[10]);
    refuses(IllegalArgumentException.class, () -> HostArray.of(INT32, ten), 10, 4);
    HostArray<Short> readOnly = HostArray.of(INT16, ten.asReadOnly());
    assertEquals(READ_ONLY, readOnly.access());
    refuses(IllegalArgumentException.class, () -> rig.stream().fill(readOnly, (short) 1));
  }
}
