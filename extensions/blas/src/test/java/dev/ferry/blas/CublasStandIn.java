package dev.ferry.blas;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ferry.DeviceInfo;
import dev.ferry.tck.fork.Transcript;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** The library in src/test/c, which takes the place of cuBLAS on the stand-in driver. */
final class CublasStandIn {
  static final String PROPERTY = "ferry.blas.cublas";

  private static Path file;

  private CublasStandIn() {}

  static boolean isNeededBy(DeviceInfo device) {
    return device.backend().equals("cuda")
        && device.name().toLowerCase(Locale.ROOT).contains("stand-in");
  }

  /** Builds it if need be, and makes it the cuBLAS that Ferry finds. */
  static synchronized Path install() {
    if (file == null) {
      try {
        file = build();
      } catch (IOException | InterruptedException e) {
        throw new AssertionError(e);
      }
    }
    System.setProperty(PROPERTY, file.toString());
    return file;
  }

  static int get(String variable) {
    return find(variable).get(JAVA_INT, 0);
  }

  static void set(String variable, int value) {
    find(variable).set(JAVA_INT, 0, value);
  }

  private static MemorySegment find(String variable) {
    return SymbolLookup.libraryLookup(install(), Arena.global())
        .findOrThrow(variable)
        .reinterpret(Integer.BYTES);
  }

  private static Path build() throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("ferry-cublas");
    Path library = folder.resolve("libcublas.so.13");
    folder.toFile().deleteOnExit();
    library.toFile().deleteOnExit();
    ProcessBuilder compile =
        new ProcessBuilder(
            "gcc",
            "-shared",
            "-fPIC",
            "-O1",
            "-Wall",
            "-Werror",
            "-o",
            library.toString(),
            "src/test/c/cublas.c",
            "-l:libcuda.so.1");
    compile.environment().put("LIBRARY_PATH", System.getenv("LD_LIBRARY_PATH"));
    Transcript.of(compile).success();
    return library;
  }
}
