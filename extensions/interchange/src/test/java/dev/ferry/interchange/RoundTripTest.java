package dev.ferry.interchange;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.interchange.Fixtures.assertRefused;
import static dev.ferry.interchange.Fixtures.assertSameElements;
import static dev.ferry.interchange.Fixtures.noise;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Access;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;

/** What is written comes back. {@link PeersTest} shows that others read it the same way. */
class RoundTripTest {
  private Path file;

  @BeforeEach
  void name(@TempDir Path folder) {
    file = folder.resolve("a file");
  }

  @ParameterizedTest
  @FieldSource(Fixtures.BACKENDS)
  void everyTypeKeepsItsBits(String backend) throws IOException {
    try (Device device = Fixtures.open(backend)) {
      Stream stream = device.defaultStream();
      for (Format format : Format.values()) {
        for (DataType<?> type : DataType.values()) {
          try (DeviceArray<?> array = device.copyOf(noise(type, 3, 5))) {
            if (format.has(type)) {
              roundTrip(stream, format, array);
            } else {
              assertRefused(
                  IllegalArgumentException.class,
                  "is " + type + ", which",
                  () -> format.write(stream, array, file));
            }
          }
        }
      }
    }
  }

  @ParameterizedTest
  @FieldSource(Fixtures.BACKENDS)
  void anyViewOfAnyMemoryIsWrittenAndFilled(String backend) throws IOException {
    List<UnaryOperator<NdArray<Short>>> views =
        List.of(
            NdArray::transpose,
            a -> a.permute(1, 2, 0).slice(1, 1, 6, 2),
            a -> a.select(0, 1).select(0, 2).select(0, 3),
            a -> a.slice(1, 2, 2),
            a -> a.reshape(1, 3, 1, 5, 1, 7, 1, 1));
    try (Device device = Fixtures.open(backend);
        DeviceArray<Short> onDevice = device.allocate(INT16, 3, 5, 7);
        HostPinnedArray<Short> pinned = device.allocatePinned(INT16, 3, 5, 7)) {
      for (Format format : List.of(Format.NPY, Format.NPZ, Format.SAFETENSORS)) {
        for (NdArray<Short> whole : List.of(onDevice, pinned, noise(INT16, 3, 5, 7))) {
          for (UnaryOperator<NdArray<Short>> view : views) {
            writeAndFill(device.defaultStream(), format, whole, view);
          }
        }
      }
    }
  }

  /** A row is longer than a slot, and the ring goes round more than once. */
  @ParameterizedTest
  @FieldSource(Fixtures.BACKENDS)
  void largeViewsGoInPieces(String backend) throws IOException {
    long row = Pump.SLOT_BYTES / Long.BYTES + 11;
    try (Device device = Fixtures.open(backend);
        DeviceArray<Long> whole = device.allocate(INT64, 5, row)) {
      Stream stream = device.uploadStream();
      writeAndFill(stream, Format.NPY, whole, NdArray::transpose);
      writeAndFill(stream, Format.NPZ, whole, a -> a.slice(1, 3, row));
      writeAndFill(stream, Format.SAFETENSORS, whole, a -> a.slice(0, 1, 4).transpose());
      assertEquals(0, device.memory().pinnedUsedBytes());
    }
  }

  @Test
  void aDeviceWithNoPinnedMemoryReadsAndWrites() throws IOException {
    try (Device device = Ferry.open("cpu", DeviceOptions.defaults().withPinnedLimit(0))) {
      roundTrip(device.defaultStream(), Format.NPZ, noise(INT8, 5L * Pump.SLOT_BYTES + 1));
    }
  }

  @Test
  void aColumnMajorArrayStaysSoInNumPysFiles() throws IOException {
    try (Device device = Fixtures.open("cpu")) {
      for (Format format : Format.values()) {
        format.write(device.defaultStream(), noise(FLOAT32, 3, 4).transpose(), file);
        try (DeviceArray<?> read = format.read(device.defaultStream(), file)) {
          assertEquals(format != Format.SAFETENSORS, read.isContiguous(Layout.COLUMN_MAJOR));
        }
      }
    }
  }

  @Test
  void aTypedReadChecksTheTypeAndNamesTheArray() throws IOException {
    try (Device device = Fixtures.open("cpu")) {
      Stream stream = device.defaultStream();
      Npy.write(stream, HostArray.of(new float[] {1, 2}), file);
      assertRefused(
          IllegalArgumentException.class,
          "holds FLOAT32 [2], not FLOAT64",
          () -> Npy.read(stream, file, FLOAT64));
      assertEquals(0, device.memory().peakBytes());
      try (DeviceArray<Float> array = Npy.read(stream, file, FLOAT32)) {
        assertEquals(2f, array.get(1));
        assertEquals("a file", array.name());
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTargetMustSuitTheFile(Format format) throws IOException {
    try (Device device = Fixtures.open("cpu")) {
      Stream stream = device.defaultStream();
      format.write(stream, noise(FLOAT32, 2, 3), file);
      Map.of(
              "holds FLOAT32 [2, 3], but the target 'unnamed' is FLOAT32 [3, 2]",
              noise(FLOAT32, 3, 2),
              "is FLOAT64 [2, 3]",
              noise(FLOAT64, 2, 3),
              "READ_ONLY",
              noise(FLOAT32, 2, 3).withAccess(Access.READ_ONLY))
          .forEach(
              (words, target) ->
                  assertRefused(
                      IllegalArgumentException.class,
                      words,
                      () -> format.readInto(stream, file, target)));
    }
  }

  @Test
  void archivesKeepNamesAndTheirOrder() throws IOException {
    Map<String, NdArray<?>> arrays = new LinkedHashMap<>();
    for (String name : List.of("z", "", "a.npy", "a", "../up", "x/", "\"q\"\\\n", "größe 🚢")) {
      int length = arrays.size();
      arrays.put(name, length % 2 == 0 ? noise(FLOAT64, length) : noise(INT8, length));
    }
    try (Device device = Fixtures.open("cpu")) {
      Stream stream = device.defaultStream();
      Npz.write(stream, arrays, file);
      assertEquals(List.copyOf(arrays.keySet()), Npz.names(file));
      assertSameArrays(stream, arrays, Npz.read(stream, file));
      Safetensors.write(stream, arrays, Map.of("<é>", "\"\n"), file);
      assertEquals(List.copyOf(arrays.keySet()), Safetensors.names(file));
      assertEquals(Map.of("<é>", "\"\n"), Safetensors.metadata(file));
      assertSameArrays(stream, arrays, Safetensors.read(stream, file));
      assertSameArrays(
          stream, Map.of("a", arrays.get("a")), Safetensors.read(stream, file, List.of("a", "a")));
      assertRefused(
          IllegalArgumentException.class,
          "has no array 'b'. It has ['z', ''",
          () -> Safetensors.read(stream, file, List.of("a", "b")));
      Npz.write(stream, Map.of(), file);
      assertEquals(Map.of(), Npz.read(stream, file));
      Safetensors.write(stream, Map.of(), file);
      assertEquals(Map.of(), Safetensors.read(stream, file));
      assertEquals(0, device.memory().usedBytes());
    }
  }

  @Test
  void aNameThatWouldChangeIsRefused() {
    try (Device device = Fixtures.open("cpu")) {
      Stream stream = device.defaultStream();
      NdArray<?> a = noise(INT8, 1);
      Class<IllegalArgumentException> bad = IllegalArgumentException.class;
      assertRefused(bad, "65000", () -> Npz.write(stream, Map.of("é".repeat(40_000), a), file));
      assertRefused(bad, "NUL", () -> Npz.write(stream, Map.of("a\0b", a), file));
      assertRefused(bad, "surrogate", () -> Npz.write(stream, Map.of("\ud800", a), file));
      assertRefused(bad, "surrogate", () -> Safetensors.write(stream, Map.of("\ud800", a), file));
      assertRefused(
          bad, "__metadata__", () -> Safetensors.write(stream, Map.of("__metadata__", a), file));
      assertFalse(Files.exists(file));
    }
  }

  @Test
  void aBadTargetStopsTheReadBeforeAnyIsWritten() throws IOException {
    try (Device device = Fixtures.open("cpu")) {
      Stream stream = device.defaultStream();
      Npz.write(stream, Map.of("a", noise(INT8, 4), "b", noise(INT8, 5)), file);
      byte[] first = new byte[4];
      Map<String, NdArray<?>> targets = new LinkedHashMap<>(Map.of("a", HostArray.of(first)));
      targets.put("b", noise(INT8, 6));
      assertRefused(
          IllegalArgumentException.class, "'b' in", () -> Npz.readInto(stream, file, targets));
      assertArrayEquals(new byte[4], first);
    }
  }

  @Test
  void python2sHeaderAndOtherWritersSpellingsOpen() throws IOException {
    try (Device device = Fixtures.open("cpu")) {
      Files.write(
          file,
          Fixtures.npy(
              "{u'shape':(1L,2L),\t\"fortran_order\":True,'descr':'>i2'}\n",
              new byte[] {1, 2, 3, 4}));
      try (DeviceArray<Short> array = Npy.read(device.defaultStream(), file, INT16)) {
        assertArrayEquals(new short[] {0x102, 0x304}, array.toShortArray());
        assertTrue(array.isContiguous(Layout.COLUMN_MAJOR));
      }
    }
  }

  private void roundTrip(Stream stream, Format format, NdArray<?> array) throws IOException {
    format.write(stream, array, file);
    try (DeviceArray<?> read = format.read(stream, file)) {
      assertSameElements(stream, array, read);
    }
  }

  /** Saves a view, overwrites the whole, and reads back into the view and no neighbour of it. */
  private <T> void writeAndFill(
      Stream stream, Format format, NdArray<T> whole, UnaryOperator<NdArray<T>> view)
      throws IOException {
    HostArray<T> before = noise(whole.type(), whole.extents());
    HostArray<T> after = noise(whole.type(), whole.length()).reshape(whole.extents());
    stream.copy(before, whole);
    roundTrip(stream, format, view.apply(whole));
    stream.copy(after, whole);
    format.readInto(stream, file, view.apply(whole));
    stream.copy(view.apply(before), view.apply(after));
    assertSameElements(stream, after, whole);
  }

  private static void assertSameArrays(
      Stream stream, Map<String, NdArray<?>> expected, Map<String, DeviceArray<?>> actual) {
    assertEquals(List.copyOf(expected.keySet()), List.copyOf(actual.keySet()));
    actual.forEach(
        (name, array) -> {
          assertSameElements(stream, expected.get(name), array);
          assertEquals(name, array.name());
          array.close();
        });
  }
}
