package dev.ferry.interchange;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.primitives.Bytes;
import dev.ferry.BackendUnavailableException;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.runner.Required;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.function.Executable;

/** Devices, noise, and files that are put together by hand. */
final class Fixtures {
  static final String BACKENDS = "dev.ferry.interchange.Fixtures#NAMES";
  static final List<String> NAMES = List.of("cpu", "opencl", "cuda");

  private Fixtures() {}

  static Device open(String backend) {
    try {
      return Ferry.open(backend + ":0");
    } catch (BackendUnavailableException e) {
      return Required.failOrSkip(backend, e.getMessage());
    }
  }

  /** Returns a file of the environment in which {@code .ci/install} puts the other libraries. */
  static Path peer(String file) {
    String home = Objects.requireNonNullElse(System.getenv("PEERS_HOME"), "/opt/ferry-peers");
    Path path = Path.of(home, file);
    return Files.exists(path)
        ? path
        : Required.failOrSkip(
            "peers",
            "%s is absent. Install it: micromamba create -p %s -c conda-forge %s"
                .formatted(path, home, "dlpack jpype1 numpy safetensors 'pytorch=*=cpu_generic*'"));
  }

  static <T> HostArray<T> noise(DataType<T> type, long... extents) {
    byte[] bytes = new byte[(int) Arrays.stream(extents).reduce(type.byteSize(), (a, b) -> a * b)];
    new SplittableRandom(Arrays.hashCode(extents) + type.name().hashCode()).nextBytes(bytes);
    return HostArray.of(type, MemorySegment.ofArray(bytes)).reshape(extents);
  }

  /** Returns the bytes of the elements in row-major order. */
  static <T> byte[] bytes(Stream stream, NdArray<T> array) {
    byte[] bytes = new byte[(int) array.byteSize()];
    stream.copy(
        array, HostArray.of(array.type(), MemorySegment.ofArray(bytes)).reshape(array.extents()));
    return bytes;
  }

  static void assertSameElements(Stream stream, NdArray<?> expected, NdArray<?> actual) {
    assertEquals(expected.type(), actual.type());
    assertArrayEquals(expected.extents(), actual.extents());
    assertArrayEquals(bytes(stream, expected), bytes(stream, actual), expected.type()::name);
  }

  static String assertRefused(Class<? extends Throwable> type, String words, Executable call) {
    String message = assertThrows(type, call, words).getMessage();
    assertTrue(message.contains(words), () -> "'" + words + "' is not in: " + message);
    return message;
  }

  static byte[] npy(String descr, String shape, int dataBytes) {
    return npy(
        "{'descr': %s, 'fortran_order': False, 'shape': %s}".formatted(descr, shape),
        new byte[dataBytes]);
  }

  static byte[] npy(String dict, byte[] data) {
    byte[] text = dict.getBytes(UTF_8);
    byte[] start = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y', 3, 0};
    byte[] length = ByteBuffer.allocate(4).order(LITTLE_ENDIAN).putInt(text.length).array();
    return Bytes.concat(start, length, text, data);
  }

  /** In {@code json}, a single quote stands for a double one. */
  static byte[] safetensors(String json, int dataBytes) {
    byte[] text = json.replace('\'', '"').getBytes(UTF_8);
    byte[] length = ByteBuffer.allocate(8).order(LITTLE_ENDIAN).putLong(text.length).array();
    return Bytes.concat(length, text, new byte[dataBytes]);
  }

  /** Returns a compressed archive, with the entries in the order of their names. */
  static byte[] zip(Map<String, byte[]> entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (String name : entries.keySet().stream().sorted().toList()) {
        ZipEntry entry = new ZipEntry(name);
        entry.setTime(1_000_000_000_000L);
        zip.putNextEntry(entry);
        zip.write(entries.get(name));
      }
    }
    return bytes.toByteArray();
  }
}
