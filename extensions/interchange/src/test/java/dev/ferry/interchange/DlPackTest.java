package dev.ferry.interchange;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.READ_WRITE;
import static dev.ferry.Access.WRITE_ONLY;
import static dev.ferry.DataType.INT32;
import static dev.ferry.interchange.Fixtures.assertRefused;
import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Loan;
import dev.ferry.NativeScope;
import dev.ferry.Stream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Both directions, against a C library that was compiled with the real {@code dlpack.h}. */
class DlPackTest {
  private static final int[] COUNTING = IntStream.range(0, 24).toArray();
  private static final long CL_MEM_READ_WRITE = 1;

  @TempDir static Path folder;
  private static CPeer peer;

  private final Arena arena = Arena.ofShared();
  private final MemorySegment host =
      arena.allocate(96, 16).copyFrom(MemorySegment.ofArray(COUNTING));

  /** Not once for all, so that each test shows as skipped where the header is absent. */
  @BeforeEach
  void build() throws Exception {
    peer = peer == null ? new CPeer(folder) : peer;
  }

  @AfterEach
  void free() {
    arena.close();
  }

  @ParameterizedTest
  @FieldSource(Fixtures.BACKENDS)
  void anExportedViewIsLentUntilItsDeleterRuns(String backend) {
    try (Device device = Fixtures.open(backend);
        DeviceArray<Integer> array = device.allocate(INT32, 4, 6)) {
      Stream stream = device.defaultStream();
      DeviceArray<Integer> view = array.slice(1, 1, 6, 2).transpose();
      long base;
      try (Loan loan = stream.lend(array, READ_ONLY)) {
        base = loan.memory(array, Long.class);
      }
      String expected =
          "%s:0 int32x1 3/2 4/6 at %s"
              .formatted(backend, backend.equals("opencl") ? base + "+4" : (base + 4) + "+0");

      MemorySegment tensor = DlPack.export(stream, view);
      assertEquals(expected, peer.describe("describe", tensor));
      assertThrows(IllegalStateException.class, view::toIntArray);
      assertEquals(0, peer.call("delete_on_new_thread", tensor));

      tensor = DlPack.exportUnversioned(stream, view);
      assertEquals(expected, peer.describe("describe_unversioned", tensor));
      assertThrows(IllegalStateException.class, view::toIntArray);
      peer.call("delete_unversioned", tensor);

      tensor = DlPack.export(stream, view.withAccess(READ_ONLY));
      assertEquals("read-only " + expected, peer.describe("describe", tensor));
      assertArrayEquals(new int[12], view.toIntArray());
      assertThrows(IllegalStateException.class, () -> stream.fill(view, 1));
      DlPack.delete(tensor);

      DlPack.deleteUnversioned(DlPack.exportUnversioned(stream, view));
      stream.fill(view, 1);

      tensor = DlPack.export(stream, array.slice(0, 2, 2));
      assertEquals(backend + ":0 int32x1 0/6 6/1 at 0+0", peer.describe("describe", tensor));
      DlPack.delete(tensor);
    }
  }

  @ParameterizedTest
  @FieldSource(Fixtures.BACKENDS)
  void aTensorOutlivesItsArrayAndItsDevice(String backend) {
    long address;
    try (Device device = Fixtures.open(backend);
        DeviceArray<Integer> array = device.copyOf(HostArray.of(COUNTING))) {
      address = DlPack.export(device.defaultStream(), array).address();
    }
    System.gc();
    MemorySegment tensor = MemorySegment.ofAddress(address);
    String description = peer.describe("describe", tensor);
    assertTrue(description.startsWith(backend + ":0 int32x1 24/1 at "), description);
    if (backend.equals("cpu")) {
      long data = Long.parseLong(description.replaceAll(".* |\\+0", ""));
      assertArrayEquals(COUNTING, MemorySegment.ofAddress(data).reinterpret(96).toArray(JAVA_INT));
    }
    assertEquals(0, peer.call("delete_on_new_thread", tensor));
  }

  @Test
  void everyTypeHasItsCodeBothWays() {
    try (Device device = Fixtures.open("cpu")) {
      for (DataType<?> type : DataType.values()) {
        String code = type.name().toLowerCase(Locale.ROOT).replaceAll("\\d", "");
        int bits = 8 * type.byteSize();
        try (DeviceArray<?> array = device.allocate(type)) {
          MemorySegment tensor = DlPack.export(device.defaultStream(), array);
          String description = peer.describe("describe", tensor);
          assertTrue(description.startsWith("cpu:0 " + code + bits + "x1 at "), description);
          DlPack.delete(tensor);
        }
        MemorySegment tensor =
            peer.produce(arena.allocate(16, 16).address(), "code=" + code + " bits=" + bits);
        try (DeviceArray<?> array = DlPack.adopt(device, tensor)) {
          assertEquals(type, array.type());
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          offset=12; 3
          shape=2,3; 0 1 2 3 4 5
          shape=2,3 strides=1,2; 0 2 4 1 3 5
          shape=2,2 strides=12,5 offset=4; 1 6 13 18
          shape=1,2,1 strides=0,3,-7; 0 3
          shape=3,0 strides=0,0 data=null; ''
          shape=2 device=cudahost flag=copied; 0 1
          """)
  void aTensorIsAdoptedAsItLies(String settings, String elements) {
    int[] expected =
        elements.isEmpty()
            ? new int[0]
            : List.of(elements.split(" ")).stream().mapToInt(Integer::parseInt).toArray();
    try (Device device = Fixtures.open("cpu")) {
      MemorySegment tensor = peer.produce(host.address(), settings);
      MemorySegment old = MemorySegment.ofAddress(peer.call("unversioned", tensor));
      for (int before = 0; before < 2; before++) {
        try (DeviceArray<?> array =
            before == 0 ? DlPack.adopt(device, tensor) : DlPack.adoptUnversioned(device, old)) {
          assertArrayEquals(expected, array.toIntArray());
          assertEquals(READ_WRITE, array.access());
          device.synchronize();
          assertEquals(before, peer.call("deletions", tensor));
        }
        device.synchronize();
        assertEquals(before + 1, peer.call("deletions", tensor));
      }
    }
  }

  @Test
  void theReadOnlyFlagHoldsAndADeleterMayBeNull() {
    try (Device device = Fixtures.open("cpu");
        DeviceArray<?> array =
            DlPack.adopt(device, peer.produce(host.address(), "flag=read-only deleter=null"))) {
      assertEquals(READ_ONLY, array.access());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          shape=3 strides=-1 offset=8; runs backwards
          shape=3,2 strides=0,1; stride
          shape=3,3 strides=1,1; overlap
          shape=-1; negative
          shape=1,1,1,1,1,1,1,1,1; 9 axes
          ndim=-1; -1 axes
          ndim=2; null shape
          data=null; NULL
          offset=2; multiple of
          lanes=4; 4 lanes
          code=e4m3 bits=8; no type
          device=cuda id=1; is on cuda:1, so cpu:0 cannot
          device=rocm; device type 10
          major=2 ndim=99; is DLPack 2.
          """)
  void aRefusedTensorIsStillTheCallers(String settings, String words) {
    MemorySegment tensor = peer.produce(host.address(), settings);
    try (Device device = Fixtures.open("cpu")) {
      assertRefused(IllegalArgumentException.class, words, () -> DlPack.adopt(device, tensor));
    }
    assertEquals(0, peer.call("deletions", tensor));
    DlPack.delete(tensor);
    assertEquals(1, peer.call("deletions", tensor));
  }

  @Test
  void badCallsLendNothing() {
    try (Device device = Fixtures.open("cpu");
        DeviceArray<Integer> array = device.allocate(INT32, 2)) {
      Stream stream = device.defaultStream();
      Class<IllegalArgumentException> bad = IllegalArgumentException.class;
      assertRefused(bad, "WRITE_ONLY", () -> DlPack.export(stream, array.withAccess(WRITE_ONLY)));
      assertRefused(
          bad, "cannot say", () -> DlPack.exportUnversioned(stream, array.withAccess(READ_ONLY)));
      assertRefused(bad, "NULL", () -> DlPack.adopt(device, NULL));
      assertRefused(bad, "heap", () -> DlPack.adopt(device, MemorySegment.ofArray(new long[10])));
      MemorySegment old = DlPack.exportUnversioned(stream, array);
      assertRefused(bad, "other version", () -> DlPack.adopt(device, old));
      assertThrows(IllegalStateException.class, () -> DlPack.adoptUnversioned(device, old));
      DlPack.deleteUnversioned(old);
      stream.fill(array, 1);
    }
  }

  /** The memory is the driver's own, and a second tensor of it shows what the first one wrote. */
  @ParameterizedTest
  @CsvSource({"opencl, libOpenCL.so.1, clReleaseMemObject", "cuda, libcuda.so.1, cuMemFree_v2"})
  void aDevicesForeignMemoryIsAdopted(String backend, String library, String free) {
    try (Device device = Fixtures.open(backend)) {
      Stream stream = device.defaultStream();
      SymbolLookup driver = SymbolLookup.libraryLookup(library, Arena.global());
      long[] data = new long[1];
      stream.interop(List.of(), List.of(), scope -> data[0] = allocate(backend, driver, scope));
      MemorySegment whole = peer.produce(data[0], "shape=24 device=" + backend);
      try (DeviceArray<?> array = DlPack.adopt(device, whole)) {
        stream.copy(HostArray.of(COUNTING), array.reinterpret(INT32));
      }
      device.synchronize();
      MemorySegment part = peer.produce(data[0], "shape=3 strides=5 offset=8 device=" + backend);
      try (DeviceArray<?> array = DlPack.adopt(device, part)) {
        assertArrayEquals(new int[] {2, 7, 12}, array.toIntArray());
      }
      device.synchronize();
      assertEquals(1, peer.call("deletions", whole));
      assertEquals(1, peer.call("deletions", part));
      assertRefused(
          IllegalArgumentException.class,
          "is on cpu",
          () -> DlPack.adopt(device, peer.produce(host.address(), "")));
      stream.interop(
          List.of(), List.of(), _ -> assertEquals(0, (int) CPeer.call(driver, free, data[0])));
    }
  }

  private long allocate(String backend, SymbolLookup driver, NativeScope scope) {
    if (backend.equals("opencl")) {
      long context = scope.context(Long.class);
      return CPeer.call(driver, "clCreateBuffer", context, CL_MEM_READ_WRITE, 96L, NULL, NULL);
    }
    MemorySegment address = arena.allocate(JAVA_LONG);
    assertEquals(0, (int) CPeer.call(driver, "cuMemAlloc_v2", address, 96L));
    return address.get(JAVA_LONG, 0);
  }
}
