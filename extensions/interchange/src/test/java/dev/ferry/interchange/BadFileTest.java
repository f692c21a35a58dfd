package dev.ferry.interchange;

import static dev.ferry.DataType.INT8;
import static dev.ferry.interchange.Fixtures.assertRefused;
import static dev.ferry.interchange.Fixtures.noise;
import static dev.ferry.interchange.Fixtures.npy;
import static dev.ferry.interchange.Fixtures.safetensors;
import static dev.ferry.interchange.Fixtures.zip;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.primitives.Bytes;
import com.google.common.reflect.Reflection;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Ferry;
import dev.ferry.Stream;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;

/** A damaged file is named with its cause, gets no large allocation, and leaves nothing open. */
class BadFileTest {
  private static final int LARGE = 1 << 20;

  /** Where an entry's fields are in a zip archive's directory. */
  private static final int CRC = 16;

  private static final int PACKED_SIZE = 20;
  private static final int SIZE = 24;

  private final Device device = Ferry.open("cpu");
  private final Stream stream = device.defaultStream();
  private Path file;

  @BeforeEach
  void name(@TempDir Path folder) {
    file = folder.resolve("bad");
  }

  @AfterEach
  void nothingIsOpenAndNothingWasLarge() {
    try (device) {
      assertEquals(0, device.memory().usedBytes() + device.memory().pinnedUsedBytes());
      assertTrue(device.memory().peakBytes() < LARGE, () -> "" + device.memory().peakBytes());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          '<f8'; (1000000000,); takes 8000000000 bytes, but there are 16. The file is truncated
          '<f8'; (1,); takes 8 bytes, but there are 16
          '<f8'; (-2,); negative extent
          '<f8'; (4294967296, 4294967296); too large
          '<f8'; (0, 4611686018427387904); too large
          '<f8'; (99999999999999999999,); fits 64 bits
          '<f8'; (1,1,1,1,1,1,1,1,2); has 9 axes
          '<f8'; ('2',); a shape of integers
          '<f8'; (2.0,); needs ',' or ')'
          '<f8'; (2,), 'shape': (2,); 'shape' twice
          '<f8'; (2,), 'extra': None; needs just a descr
          '|O'; (2,); pickled
          '<U2'; (2,); text
          '|S8'; (2,); text
          '|V8'; (2,); raw bytes
          '<M8[ns]'; (2,); dates
          '<f16'; (1,); long doubles
          '<f3'; (2,); '<f3': it holds a type that Ferry does not know
          [('x', '<f4'), ('it\\'s', '<f4', (1,))]; (2,); structured
          __import__('os'); (2,); needs a value
          """)
  void aBadNpyHeaderIsExplained(String descr, String shape, String words) throws IOException {
    refused(Format.NPY, npy(descr, shape, 16), words);
    String message = refused(Format.NPZ, zip(Map.of("x.npy", npy(descr, shape, 16))), words);
    assertTrue(message.contains("in array 'x', "), message);
  }

  @Test
  void whatIsNoNpyFileIsExplained() throws IOException {
    byte[] good = npy("'|i1'", "(2,)", 2);
    refused(Format.NPY, new byte[0], "it is empty");
    refused(Format.NPY, "1.5,2.5\n".getBytes(ISO_8859_1), "starts with '1.5,2.'");
    refused(Format.NPY, new byte[] {(byte) 0x80, 4, 0}, "pickle");
    refused(Format.NPY, zip(Map.of("a.npy", good)), "Use Npz.read");
    refused(Format.NPY, withInt(good, 8, -1), "says that it has 4294967295 bytes");
    refused(Format.NPY, withInt(good, 6, 4), "version 4.0");
    refused(Format.NPY, npy("(".repeat(100_000), new byte[0]), "less nesting");
    refused(Format.NPZ, good, "not a zip archive. Use Npy.read");
    refused(Format.NPZ, new byte[100], "not a zip archive, or is truncated");
    refused(Format.NPZ, zip(Map.of("a", good, "a.npy", good)), "two arrays called 'a'");
    refused(Format.SAFETENSORS, good, "not safetensors. Use Npy.read");
    refused(Format.SAFETENSORS, zip(Map.of("a.npy", good)), "use Npz.read");
    refused(Format.SAFETENSORS, "1.5,2.5\n".getBytes(ISO_8859_1), "or is not safetensors");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          {'a':{'dtype':'F32','shape':[1000000000],'data_offsets':[0,8]}}; takes 4000000000 bytes
          {'a':{'dtype':'U8','shape':[4000000000],'data_offsets':[0,4000000000]}}; truncated
          {'a':{'dtype':'U8','shape':[4],'data_offsets':[0,4]}}; appended
          {'a':{'dtype':'U8','shape':[4],'data_offsets':[4,8]}}; should start at 0
          {'a':WHOLE,'b':WHOLE}; overlap
          {'a':WHOLE,'b':{'dtype':'U8','shape':[0],'data_offsets':[8,0]}}; overlap
          {'a':WHOLE,'a':WHOLE}; 'a' twice
          {'a':{'dtype':'F8_E4M3','shape':[8],'data_offsets':[0,8]}}; in array 'a', the dtype is 'F8_E4M3'
          {'a':{'dtype':'U8','shape':[-8],'data_offsets':[0,8]}}; integers from 0
          {'a':{'dtype':'U8','shape':[8.5],'data_offsets':[0,8]}}; integers from 0
          {'a':{'dtype':'U8','shape':['8'],'data_offsets':[0,8]}}; NUMBER, not STRING, at '$.a.shape[0]'
          {'a':{'dtype':'U64','shape':[2305843009213693953],'data_offsets':[0,8]}}; too large
          {'a':{'dtype':'U8','data_offsets':[0,8]}}; a dtype, a shape and two data_offsets
          {'a':WHOLE,'__metadata__':{'n':1}}; STRING, not NUMBER
          {'a':WHOLE} {}; valid JSON
          {'a':WHOLE; valid JSON
          []; BEGIN_OBJECT
          """)
  void aBadSafetensorsHeaderIsExplained(String json, String words) throws IOException {
    String whole = "{'dtype':'U8','shape':[8],'data_offsets':[0,8]}";
    refused(Format.SAFETENSORS, safetensors(json.replace("WHOLE", whole), 8), words);
  }

  @ParameterizedTest
  @EnumSource
  void aFileThatIsCutAnywhereIsRefused(Format format) throws IOException {
    format.write(stream, noise(INT8, 3, 5), file);
    byte[] whole = Files.readAllBytes(file);
    for (int length = 1; length < whole.length; length++) {
      refused(format, Arrays.copyOf(whole, length), "truncated");
    }
    assertEquals(0, device.memory().peakBytes());
  }

  @Test
  void anArchiveThatLiesAboutItsSizeIsRefused() throws IOException {
    byte[] small = npy("'|i1'", "(100,)", 100);
    byte[] bomb = zip(Map.of("a.npy", Arrays.copyOf(small, 4 * LARGE)));
    refused(Format.NPZ, bomb, "takes 100 bytes, but there are 4194");
    refused(Format.NPZ, lastEntryWith(bomb, SIZE, small.length), "inflates beyond the 100 bytes");
    refused(Format.NPZ, lastEntryWith(bomb, SIZE, 1 << 30), "which cannot be");
    refused(Format.NPZ, lastEntryWith(bomb, PACKED_SIZE, 1 << 30), "claim more than");

    // Both headers agree on 30 MB, which this much noise could inflate to, but does not.
    byte[] header = npy("'|i1'", "(30000000,)", 0);
    byte[] hollow =
        zip(Map.of("a.npy", Bytes.concat(header, Fixtures.bytes(stream, noise(INT8, 40_000)))));
    refused(Format.NPZ, lastEntryWith(hollow, SIZE, header.length + 30_000_000), "ends before");
  }

  @Test
  void aFaultInALaterArrayClosesTheEarlierOnes() throws IOException {
    byte[] good = npy("'|i1'", "(100,)", 100);
    byte[] archive = zip(Map.of("a.npy", good, "b.npy", good));
    refused(Format.NPZ, lastEntryWith(archive, CRC, 1), "in array 'b', the data does not match");
    assertEquals(200, device.memory().peakBytes());

    Files.write(file, archive);
    try (Device small = Ferry.open("cpu", DeviceOptions.defaults().withMemoryLimit(150))) {
      assertThrows(DeviceOutOfMemoryException.class, () -> Npz.read(small.defaultStream(), file));
      assertEquals(0, small.memory().usedBytes());
    }
  }

  @Test
  void theNumbersBesideATextArrayCanBeRead() throws IOException {
    byte[] archive =
        zip(Map.of("a.npy", npy("'|i1'", "(3,)", 3), "labels.npy", npy("'<U1'", "(3,)", 12)));
    refused(Format.NPZ, archive, "in array 'labels'");
    assertEquals(0, device.memory().peakBytes());
    try (DeviceArray<?> a = Npz.read(stream, file, List.of("a")).get("a")) {
      assertEquals(3, a.length());
    }
  }

  /** The file is cut when it is already mapped, just as its copy starts. */
  @ParameterizedTest
  @FieldSource(Fixtures.BACKENDS)
  @EnabledOnOs(OS.LINUX)
  void aFileThatShrinksDuringTheReadThrowsAndTheDeviceGoesOn(String backend) throws IOException {
    Npy.write(stream, noise(INT8, 9 * LARGE), file);
    try (Device reader = Fixtures.open(backend);
        FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      InvocationHandler cutter =
          (_, method, arguments) -> {
            if (method.getName().equals("copy")) {
              channel.truncate(3 * LARGE);
            }
            try {
              return method.invoke(reader.defaultStream(), arguments);
            } catch (InvocationTargetException e) {
              throw e.getCause();
            }
          };
      Stream cutting = Reflection.newProxy(Stream.class, cutter);
      assertRefused(IOException.class, "truncated while", () -> Npy.read(cutting, file));
      reader.synchronize();
      assertEquals(0, reader.memory().usedBytes() + reader.memory().pinnedUsedBytes());
    }
  }

  @ParameterizedTest
  @EnumSource
  void anAbsentFileAndAFolderAreRefused(Format format) {
    assertRefused(NoSuchFileException.class, file.toString(), () -> format.read(stream, file));
    assertRefused(
        IOException.class, "not a regular file", () -> format.read(stream, file.getParent()));
  }

  private String refused(Format format, byte[] bytes, String words) throws IOException {
    Files.write(file, bytes);
    String message = assertRefused(IOException.class, words, () -> format.readAll(stream, file));
    assertTrue(message.startsWith("Cannot read " + file + ": "), message);
    return message;
  }

  private static byte[] lastEntryWith(byte[] zip, int field, int value) {
    return withInt(zip, new String(zip, ISO_8859_1).lastIndexOf("PK\1\2") + field, value);
  }

  private static byte[] withInt(byte[] bytes, int offset, int value) {
    return ByteBuffer.wrap(bytes.clone()).order(LITTLE_ENDIAN).putInt(offset, value).array();
  }
}
