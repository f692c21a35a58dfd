package dev.ferry.interchange;

import static dev.ferry.DataType.INT8;
import static dev.ferry.interchange.Fixtures.assertRefused;
import static dev.ferry.interchange.Fixtures.assertSameElements;
import static dev.ferry.interchange.Fixtures.noise;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Access;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.fork.Jvm;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A file is replaced whole or not at all. */
class ReplacementTest {
  private final Device device = Ferry.open("cpu");
  private final Stream stream = device.defaultStream();
  @TempDir Path folder;

  @AfterEach
  void close() {
    device.close();
  }

  @ParameterizedTest
  @EnumSource
  void aSourceThatFailsLeavesTheOldFile(Format format) throws IOException {
    Path file = Files.writeString(folder.resolve("a"), "old");
    NdArray<?> unreadable = noise(INT8, 0).withAccess(Access.WRITE_ONLY);
    assertRefused(
        IllegalArgumentException.class, "WRITE_ONLY", () -> format.write(stream, unreadable, file));
    try (DeviceArray<Byte> array = device.allocate(INT8, 4)) {
      stream.forEach(4, i -> array.set(i, (byte) (1 / array.get(i))));
      assertThrows(DeviceException.class, () -> format.write(stream, array, file));
    }
    assertOnlyTheOld(file);
  }

  @ParameterizedTest
  @EnumSource
  @EnabledOnOs({OS.LINUX, OS.MAC})
  void aReaderGetsTheOldFileOrTheNew(Format format) throws Exception {
    List<NdArray<?>> versions = List.of(noise(INT8, 3), noise(INT8, 5000));
    List<Path> originals = List.of(folder.resolve("small"), folder.resolve("large"));
    Path file = folder.resolve("a");
    format.write(stream, versions.get(0), originals.get(0));
    format.write(stream, versions.get(1), originals.get(1));
    Files.copy(originals.get(0), file);
    try (ExecutorService pool = Executors.newSingleThreadExecutor()) {
      // This imitates writes, without their waits for the disk.
      Future<?> writer =
          pool.submit(
              () -> {
                for (int i = 1; i <= 1000; i++) {
                  Path draft = Files.copy(originals.get(i % 2), folder.resolve("draft"));
                  Files.setLastModifiedTime(draft, FileTime.fromMillis(i * 1000L));
                  Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
                }
                return null;
              });
      do {
        try (DeviceArray<?> read = format.read(stream, file)) {
          assertSameElements(stream, versions.get(read.length() == 3 ? 0 : 1), read);
        }
      } while (!writer.isDone());
      writer.get();
    }
  }

  @Test
  void aFileOfAnotherFileSystemIsReplaced() throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(folder.resolve("a.zip"), Map.of("create", "true"))) {
      Path file = Files.writeString(zip.getPath("a.npy"), "old");
      Npy.write(stream, HostArray.of(new byte[] {7}), file);
      try (DeviceArray<Byte> array = Npy.read(stream, file, INT8)) {
        assertEquals((byte) 7, array.get(0));
      }
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aDiskThatFillsLeavesTheOldFile() throws Exception {
    Path file = Files.writeString(folder.resolve("a"), "old");
    List<String> failures =
        Jvm.fresh()
            .under("bash", "-c", "ulimit -f 64 && exec \"$@\"", "limited")
            .variable("LC_ALL", "C")
            .run(TooLarge.class, file.toString())
            .lines();
    assertEquals(Format.values().length, failures.size(), failures::toString);
    assertTrue(failures.stream().allMatch("File too large"::equals), failures::toString);
    assertOnlyTheOld(file);
  }

  /** Writes more than its process may, in each format. */
  static final class TooLarge {
    public static void main(String[] arguments) {
      try (Device device = Ferry.open("cpu")) {
        for (Format format : Format.values()) {
          try {
            format.write(device.defaultStream(), noise(INT8, 300_000), Path.of(arguments[0]));
          } catch (IOException e) {
            System.out.println(e.getMessage());
          }
        }
      }
    }
  }

  @Test
  @EnabledOnOs({OS.LINUX, OS.MAC})
  void linksAndPermissionsStay() throws IOException {
    Path file = folder.resolve("a".repeat(255));
    Path link = Files.createSymbolicLink(folder.resolve("link"), file.getFileName());
    Npy.write(stream, noise(INT8, 1), link);
    assertEquals(
        Files.getPosixFilePermissions(Files.createFile(folder.resolve("ordinary"))),
        Files.getPosixFilePermissions(file));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    Npy.write(stream, noise(INT8, 2), link);
    assertTrue(Files.isSymbolicLink(link));
    assertEquals(128 + 2, Files.size(file));
    assertEquals("rw-r-----", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
  }

  @Test
  void onlyAFileInAFolderThatExistsIsWritten() {
    NdArray<?> array = noise(INT8, 1);
    assertRefused(IOException.class, "not a regular file", () -> Npy.write(stream, array, folder));
    Path absent = folder.resolve("absent");
    assertEquals(
        absent.toString(),
        assertThrows(NoSuchFileException.class, () -> Npy.write(stream, array, absent.resolve("a")))
            .getFile());
  }

  private void assertOnlyTheOld(Path file) throws IOException {
    assertEquals("old", Files.readString(file));
    try (var files = Files.list(folder)) {
      assertEquals(List.of(file), files.toList());
    }
  }
}
