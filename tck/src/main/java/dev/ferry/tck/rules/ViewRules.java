package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.READ_WRITE;
import static dev.ferry.Access.WRITE_ONLY;
import static dev.ferry.DataType.FLOAT32;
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
import static dev.ferry.tck.rules.Steps.strides;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.HostArray;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Views: what they cover, and what they refuse. */
final class ViewRules {

  @Rule("VIEW-1")
  void subBufferIsPartOfItsParent(Rig rig, Kind kind) {
    rig.copy(rig.noise(kind, FLOAT32, 10).subBuffer(5, 5), rig.noise(PLAIN, FLOAT32, 5));
    Shadowed<Float> parent = rig.noise(kind, FLOAT32, 100);
    rig.fill(parent, 10f);
    rig.fill(parent.subBuffer(0, 50), -1f);
    rig.assertMatchesShadow();
  }

  @Rule("VIEW-1")
  void subBuffersNest(Rig rig, Kind kind) {
    Shadowed<Integer> parent = rig.noise(kind, INT32, 256);
    Shadowed<Integer> view = parent.subBuffer(32, 128).subBuffer(32, 16);
    rig.stream().fill(view.array(), 7);
    parent.subBuffer(64, 16).expectAll(7);
    Shadowed<Integer> deep = parent;
    for (int depth = 0; depth < 100; depth++) {
      deep = deep.subBuffer(1, deep.array().length() - 2);
    }
    rig.stream().fill(deep.subBuffer(0, 3).array(), 8);
    parent.subBuffer(100, 3).expectAll(8);
    rig.assertMatchesShadow();
  }

  @Rule("VIEW-1")
  void overlappingViewsShowTheLatestBytes(Rig rig) {
    Shadowed<Byte> parent = rig.noise(DEVICE, INT8, 1024);
    Shadowed<Byte> first = parent.subBuffer(0, 512);
    Shadowed<Byte> second = parent.subBuffer(256, 512);
    rig.copy(rig.noise(PINNED, INT8, 512), first);
    rig.copy(rig.noise(PINNED, INT8, 512), second);
    rig.copy(first, rig.noise(PINNED, INT8, 512));
    rig.copy(second, rig.noise(PINNED, INT8, 512));
    rig.assertMatchesShadow();
  }

  @Rule("VIEW-1")
  void viewStartsAtAnyElement(Rig rig) {
    Shadowed<Byte> onDevice = rig.noise(DEVICE, INT8, 400);
    Shadowed<Byte> other = rig.noise(DEVICE, INT8, 400);
    Shadowed<Byte> pinned = rig.noise(PINNED, INT8, 400);
    for (int start = 1; start <= 33; start++) {
      rig.copy(pinned.subBuffer(2L * start, 40), onDevice.subBuffer(start, 40));
      rig.copy(onDevice.subBuffer(100 + start, 40), other.subBuffer(3L * start, 40));
      rig.copy(other.subBuffer(200 + start, 40), pinned.subBuffer(300 - start, 40));
      rig.assertMatchesShadow();
    }
  }

  @Rule("VIEW-1")
  void viewsCostNoDriverCall(Rig rig) {
    List<NdArray<Integer>> arrays =
        List.of(rig.allocate(INT32, 4, 6), rig.allocatePinned(INT32, 4, 6));
    int calls = rig.probe().calls(Call.values());
    for (NdArray<Integer> array : arrays) {
      NdArray<Byte> view =
          array
              .transpose()
              .permute(1, 0)
              .slice(0, 1, 4)
              .select(0, 1)
              .subBuffer(1, 4)
              .reshape(2, 2)
              .withAccess(READ_ONLY)
              .reinterpret(INT8);
      assertEquals(16, view.length());
    }
    assertEquals(calls, rig.probe().calls(Call.values()), "Driver calls");
  }

  @Rule("VIEW-2")
  void shapesAreNumpys(Rig rig, Kind kind) {
    NdArray<Short> array = rig.fresh(kind, INT16, ROW_MAJOR, 4, 5, 6).array();
    assertShape("[4, 2, 6] by [30, 18, 1]", array.slice(1, 1, 5, 3));
    assertShape("[4, 5] by [30, 6]", array.select(2, 5));
    assertShape("[5, 6, 4] by [6, 1, 30] ", array.permute(1, 2, 0));
    assertShape("[6, 5, 4] by [1, 6, 30] COLUMN_MAJOR", array.transpose());
    assertShape("[2, 5, 6] by [30, 6, 1] ROW_MAJOR", array.slice(0, 1, 3));
    assertShape("[1, 6] by [6, 1] ROW_MAJOR COLUMN_MAJOR", array.select(0, 0).slice(0, 2, 3));
    assertShape("[4, 0, 6] by [30, 6, 1] ROW_MAJOR COLUMN_MAJOR", array.slice(1, 5, 5));
  }

  private static void assertShape(String expected, NdArray<?> view) {
    String layouts =
        Arrays.stream(Layout.values())
            .filter(view::isContiguous)
            .map(layout -> " " + layout)
            .collect(Collectors.joining());
    assertEquals(
        expected.strip(),
        Arrays.toString(view.extents()) + " by " + Arrays.toString(strides(view)) + layouts);
  }

  @Rule("VIEW-2")
  void indicesAreNeverNegativeOrClamped(Rig rig, Kind kind) {
    NdArray<Short> array = rig.fresh(kind, INT16, ROW_MAJOR, 4, 5).array();
    refuses(IndexOutOfBoundsException.class, () -> array.slice(0, -1, 2), -1);
    refuses(IndexOutOfBoundsException.class, () -> array.slice(1, 0, 6), 6, 5);
    refuses(IndexOutOfBoundsException.class, () -> array.slice(1, 3, 2), 3, 2);
    refuses(IndexOutOfBoundsException.class, () -> array.select(0, 4), 4);
    refuses(IndexOutOfBoundsException.class, () -> array.select(0, -1), -1);
    refuses(IndexOutOfBoundsException.class, () -> array.select(2, 0), 2);
    refuses(IllegalArgumentException.class, () -> array.slice(0, 0, 4, 0), 0);
    refuses(IllegalArgumentException.class, () -> array.slice(0, 0, 4, -1), -1);
    refuses(IllegalArgumentException.class, () -> array.permute(0, 0));
    refuses(IllegalArgumentException.class, () -> array.permute(0));
  }

  @Rule("VIEW-3")
  void subBufferCountsInStorageOrder(Rig rig, Layout layout) {
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, layout, 4, 6);
    assertArrayEquals(new long[] {9}, array.array().subBuffer(5, 9).extents());
    rig.fill(array.subBuffer(5, 9), 3);
    rig.fill(array.transpose().subBuffer(20, 2), 4);
    rig.assertMatchesShadow();
    refuses(IllegalArgumentException.class, () -> array.array().slice(0, 0, 4, 2).subBuffer(0, 1));
  }

  @Rule("VIEW-4")
  void reshapeSharesStorageOrRefuses(Rig rig, Kind kind) {
    Shadowed<Integer> columns = rig.noise(kind, INT32, COLUMN_MAJOR, 4, 6);
    rig.fill(columns.reshape(COLUMN_MAJOR, 2, 3, 4).select(1, 1), 5);
    rig.fill(columns.transpose().reshape(ROW_MAJOR, 3, 8).select(1, 7), 6);
    rig.assertMatchesShadow();
    NdArray<Integer> array = columns.array();
    refuses(IllegalArgumentException.class, () -> array.reshape(24), ROW_MAJOR);
    refuses(IllegalArgumentException.class, () -> array.reshape(COLUMN_MAJOR, 5, 5), 25, 24);
  }

  @Rule("VIEW-5")
  void reinterpretSharesBytesOrRefuses(Rig rig, Kind kind) {
    Shadowed<Short> shorts = rig.noise(kind, INT16, 4, 6);
    NdArray<Short> array = shorts.array();
    NdArray<Long> longs = array.subBuffer(4, 12).reinterpret(INT64);
    assertArrayEquals(new long[] {3}, longs.extents());
    rig.stream().fill(longs.subBuffer(1, 1), -1L);
    shorts.subBuffer(8, 4).expectAll((short) -1);
    rig.assertMatchesShadow();
    refuses(IllegalArgumentException.class, () -> array.subBuffer(1, 4).reinterpret(INT64), 8);
    refuses(IllegalArgumentException.class, () -> array.subBuffer(4, 5).reinterpret(INT64), 10);
    refuses(IllegalArgumentException.class, () -> array.slice(1, 0, 4).reinterpret(INT8));
  }

  @Rule("VIEW-6")
  void accessOnlyNarrowsAndBindsCopies(Rig rig, Kind kind) {
    Shadowed<Integer> array = rig.noise(kind, INT32, 8);
    Shadowed<Integer> other = rig.noise(DEVICE, INT32, 8);
    Stream stream = rig.stream();
    NdArray<Integer> readOnly = array.array().withAccess(READ_ONLY).reshape(8);
    NdArray<Integer> writeOnly = array.array().withAccess(WRITE_ONLY).subBuffer(0, 8);
    assertEquals(READ_ONLY, readOnly.reinterpret(INT8).transpose().access());
    refuses(IllegalArgumentException.class, () -> readOnly.withAccess(READ_WRITE));
    refuses(IllegalArgumentException.class, () -> readOnly.withAccess(WRITE_ONLY));
    refuses(IllegalArgumentException.class, () -> writeOnly.withAccess(READ_ONLY));
    refuses(IllegalArgumentException.class, () -> stream.copy(other.array(), readOnly), READ_ONLY);
    refuses(
        IllegalArgumentException.class, () -> stream.copy(writeOnly, other.array()), WRITE_ONLY);
    refuses(IllegalArgumentException.class, () -> stream.fill(readOnly, 1), READ_ONLY);
    refuses(IllegalArgumentException.class, () -> rig.device().copyOf(writeOnly), WRITE_ONLY);
    rig.assertMatchesShadow();
    stream.copy(readOnly, other.array());
    other.expectCopyOf(array);
    stream.fill(writeOnly, 2);
    array.expectAll(2);
    rig.assertMatchesShadow();
  }

  @Rule("VIEW-6")
  void accessBindsTheHost(Rig rig) {
    for (HostArray<Integer> host :
        List.of(HostArray.of(new int[4]), rig.allocatePinned(INT32, 4))) {
      refuses(IllegalArgumentException.class, () -> host.withAccess(READ_ONLY).set(0, 1));
      refuses(IllegalArgumentException.class, () -> host.withAccess(WRITE_ONLY).get(0));
      host.withAccess(WRITE_ONLY).set(1, 5);
      assertEquals(5, host.withAccess(READ_ONLY).get(1));
    }
  }

  @Rule("VIEW-7")
  void segmentCoversExactlyTheView(Rig rig) {
    for (Kind kind : List.of(PINNED, PLAIN)) {
      Shadowed<Integer> array = rig.noise(kind, INT32, 4, 6);
      Shadowed<Integer> row = array.select(0, 2);
      assertEquals(24, row.host().segment().byteSize());
      row.host().segment().fill((byte) -1);
      row.expectAll(-1);
      assertTrue(row.host().withAccess(READ_ONLY).segment().isReadOnly());
      refuses(IllegalArgumentException.class, () -> row.host().withAccess(WRITE_ONLY).segment());
      refuses(IllegalArgumentException.class, () -> array.host().select(1, 2).segment());
    }
    rig.assertMatchesShadow();
  }
}
