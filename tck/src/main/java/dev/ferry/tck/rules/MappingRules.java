package dev.ferry.tck.rules;

import static dev.ferry.Capability.FLOAT64_KERNELS;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Kind.PLAIN;
import static dev.ferry.tck.rules.Steps.computed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.primitives.Ints;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Host arrays and their twins. */
final class MappingRules {
  private static final long[] UNEQUAL = {3, 2, 5, 1, 4, 2, 3};

  @Rule("MAP-1")
  void mapAllocatesAndCopiesNothing(Rig rig) {
    Device device = rig.device();
    for (Kind kind : List.of(PINNED, PLAIN)) {
      Shadowed<Integer> host = rig.noise(kind, INT32, 6, 7);
      refuses(IllegalArgumentException.class, () -> device.map(host.host().slice(1, 0, 6)));
      try (DeviceArray<Integer> twin = device.map(host.host())) {
        assertArrayEquals(new long[] {6, 7}, twin.extents());
        assertEquals(168, device.memory().usedBytes());
        rig.assertMatchesShadow();
        rig.stream().fromDevice(host.host());
        host.expectAll(0);
        rig.stream().fill(twin, 1);
      }
      rig.assertMatchesShadow();
    }
  }

  @Rule("MAP-2")
  void viewsMoveTheirOwnElementsAlone(Rig rig) {
    for (Kind kind : List.of(PINNED, PLAIN)) {
      for (DataType<?> type : DataType.values()) {
        moveViews(rig, kind, type);
      }
    }
  }

  private static <T> void moveViews(Rig rig, Kind kind, DataType<T> type) {
    Shadowed<T> host = rig.noise(kind, type, 70).view("sub:3:60 reshape:F:6:10");
    Shadowed<T> model = rig.noise(PLAIN, type, COLUMN_MAJOR, 6, 10);
    try (DeviceArray<T> twin = rig.device().map(host.host())) {
      rig.stream().copy(model.array(), twin);
      String up = "slice:0:1:5:2 slice:1:2:9:1 transpose";
      String down = "slice:1:4:10:1";
      rig.stream().toDevice(host.view(up).host());
      rig.copy(host.view(up), model.view(up));
      rig.stream().fromDevice(host.view(down).host());
      host.view(down).expectCopyOf(model.view(down));
      Shadowed<T> seen = rig.noise(PLAIN, type, 7, 2);
      rig.stream().copy(rig.device().mapped(host.view(up).host()).orElseThrow(), seen.array());
      seen.expectCopyOf(model.view(up));
    }
    rig.assertMatchesShadowAndClear();
  }

  @Rule("MAP-2")
  void secondWrapperFindsTheSameTwin(Rig rig) {
    Device device = rig.device();
    int[] values = IntStream.range(1, 43).toArray();
    DeviceArray<Integer> twin = rig.keep(device.map(HostArray.of(values)));
    HostArray<Integer> again = HostArray.of(INT32, MemorySegment.ofArray(values).asSlice(20, 4));
    assertSame(twin, device.mapped(again).orElseThrow().owner());
    assertTrue(device.mapped(HostArray.of(values.clone())).isEmpty(), "An equal array is mapped");
    rig.stream().toDevice(again);
    rig.stream().fromDevice(HostArray.of(values));
    assertArrayEquals(IntStream.range(0, 42).map(k -> k == 5 ? 6 : 0).toArray(), values);
    twin.close();
    twin.close();
    assertTrue(device.mapped(again).isEmpty(), "The array is mapped after its twin closed");
  }

  @Rule("MAP-2")
  void nativeMemoryIsKnownByItsAddress(Rig rig) {
    Device device = rig.device();
    MemorySegment segment = Arena.ofAuto().allocate(80, 8);
    DeviceArray<Long> twin = rig.keep(device.map(HostArray.of(INT64, segment.asSlice(8, 64))));
    MemorySegment again = MemorySegment.ofBuffer(segment.asByteBuffer());
    assertSame(
        twin, device.mapped(HostArray.of(INT32, again.asSlice(12, 8))).orElseThrow().owner());
    assertTrue(device.mapped(HostArray.of(INT64, again.asSlice(16, 64))).isEmpty());
    HostArray<Long> misaligned = HostArray.of(INT64, again.asSlice(12, 16));
    refuses(IllegalArgumentException.class, () -> device.mapped(misaligned));
    refuses(IllegalArgumentException.class, () -> rig.stream().toDevice(misaligned));
  }

  @Rule(value = "MAP-2", needs = KERNELS)
  void addsTenOnTheDeviceAtEveryRank(Rig rig) {
    for (int rank = 1; rank <= UNEQUAL.length; rank++) {
      long[] extents = Arrays.copyOf(UNEQUAL, rank);
      List<Mapped<?>> arrays =
          List.of(
              Mapped.of(rig, INT8, extents, n -> (byte) n),
              Mapped.of(rig, INT16, extents, n -> (short) (n + 1000)),
              Mapped.of(rig, INT32, extents, n -> n),
              Mapped.of(rig, INT64, extents, n -> n + (1L << 40)),
              Mapped.of(rig, FLOAT32, extents, n -> n + 0.5f));
      long items = arrays.getFirst().twin().length();
      rig.stream().launch(Kernels.ADD_TEN, items, arrays.stream().map(Mapped::twin).toArray());
      arrays.forEach(array -> array.downloadTenMore(rig));
      rig.assertMatchesShadowAndClear();
    }
  }

  @Rule(
      value = "MAP-2",
      needs = {KERNELS, FLOAT64_KERNELS})
  void addsTenToDoublesAtEveryRank(Rig rig) {
    DeviceArray<Double> ones = rig.allocate(FLOAT64, 720);
    rig.stream().fill(ones, 1.0);
    for (int rank = 1; rank <= UNEQUAL.length; rank++) {
      Mapped<Double> array = Mapped.of(rig, FLOAT64, Arrays.copyOf(UNEQUAL, rank), n -> n + 0.25);
      rig.stream().launch(Kernels.WIDE_AXPY, array.twin().length(), 10, ones, array.twin());
      array.downloadTenMore(rig);
      rig.assertMatchesShadowAndClear();
    }
  }

  /** A column-major host array that has been sent to its twin, and what it should become. */
  private record Mapped<T>(Shadowed<T> host, DeviceArray<T> twin, Shadowed<T> tenMore) {
    static <T> Mapped<T> of(Rig rig, DataType<T> type, long[] extents, IntFunction<T> element) {
      int length = (int) Arrays.stream(extents).reduce(1, (a, b) -> a * b);
      Shadowed<T> host =
          computed(rig, PLAIN, type, length, k -> element.apply(k % 101))
              .reshape(COLUMN_MAJOR, extents);
      Shadowed<T> tenMore =
          computed(rig, PLAIN, type, length, k -> element.apply(k % 101 + 10))
              .reshape(COLUMN_MAJOR, extents);
      DeviceArray<T> twin = rig.keep(rig.device().map(host.host()));
      rig.stream().toDevice(host.host());
      return new Mapped<>(host, twin, tenMore);
    }

    void downloadTenMore(Rig rig) {
      rig.stream().fromDevice(host.host());
      host.expectCopyOf(tenMore);
      int[] swapped = IntStream.range(0, twin.rank()).toArray();
      Ints.reverse(swapped, 0, Math.min(2, swapped.length));
      DeviceArray<T> view = twin.permute(swapped);
      Shadowed<T> out = rig.noise(PLAIN, twin.type(), COLUMN_MAJOR, view.extents());
      rig.stream().copy(view, out.array());
      out.permute(swapped).expectCopyOf(tenMore);
      twin.close();
    }
  }

  @Rule("MAP-3")
  void mappingTwiceOrNotAtAllIsRefused(Rig rig) {
    Device device = rig.device();
    HostArray<Long> host = HostArray.of(new long[30]);
    refuses(IllegalStateException.class, () -> rig.stream().toDevice(host));
    rig.keep(device.map(host.subBuffer(10, 10)));
    for (HostArray<Long> clash :
        List.of(host, host.subBuffer(0, 11), host.subBuffer(19, 5), host.subBuffer(12, 1))) {
      refuses(IllegalStateException.class, () -> device.map(clash));
    }
    assertEquals(80, device.memory().usedBytes());
    rig.keep(device.map(host.subBuffer(20, 10)));
    refuses(IllegalStateException.class, () -> rig.stream().fromDevice(host.subBuffer(19, 2)));
    refuses(IllegalStateException.class, () -> rig.stream().toDevice(host.subBuffer(9, 2)));
    Rig other = rig.another(Rig.options());
    assertEquals(30, other.keep(other.device().map(host)).length());
  }

  @Rule("MAP-4")
  void newMemoryAtAnOldAddressIsNotMapped(Rig rig) {
    Device device = rig.device();
    ByteBuffer memory = ByteBuffer.allocateDirect(64);
    MemorySegment lasting = MemorySegment.ofBuffer(memory);
    try (Arena arena = Arena.ofConfined()) {
      // The same bytes under a shorter life stand for an allocator that reuses an address.
      rig.keep(device.map(HostArray.of(INT64, lasting.reinterpret(arena, null))));
      assertTrue(device.mapped(HostArray.of(INT64, lasting)).isPresent());
    }
    HostArray<Long> next = HostArray.of(INT64, lasting);
    assertTrue(device.mapped(next).isEmpty(), "The mapping outlived its arena");
    refuses(IllegalStateException.class, () -> rig.stream().toDevice(next));
    DeviceArray<Long> twin = rig.keep(device.map(next));
    assertSame(twin, device.mapped(next).orElseThrow().owner());
  }

  @Rule("MAP-4")
  void closingPinnedMemoryEndsItsMapping(Rig rig) {
    HostPinnedArray<Long> first = rig.allocatePinned(INT64, 8);
    DeviceArray<Long> stale = rig.keep(rig.device().map(first));
    first.close();
    HostPinnedArray<Long> next = rig.allocatePinned(INT64, 8);
    assertTrue(rig.device().mapped(next).isEmpty(), "The mapping outlived its pinned array");
    rig.keep(rig.device().map(next));
    stale.close();
    assertTrue(rig.device().mapped(next).isPresent(), "An old twin ended a new mapping");
  }
}
