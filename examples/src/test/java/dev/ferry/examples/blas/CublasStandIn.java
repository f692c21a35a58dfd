package dev.ferry.examples.blas;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DeviceInfo;
import dev.ferry.examples.Command;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The library in src/test/c, which takes the place of cuBLAS on the stand-in driver. */
record CublasStandIn(SymbolLookup symbols) {
  static boolean isNeededBy(DeviceInfo device) {
    return device.backend().equals("cuda")
        && (device.name() + device.driver()).toLowerCase(Locale.ROOT).contains("stand-in");
  }

  static CublasStandIn build(Path folder) throws Exception {
    Path library = folder.resolve("libcublas-stand-in.so");
    String source = Path.of("src/test/c/cublas.c").toAbsolutePath().toString();
    Command compile =
        Command.run(
            folder,
            Map.of("LIBRARY_PATH", System.getenv("LD_LIBRARY_PATH")),
            List.of(
                "cc",
                "-shared",
                "-fPIC",
                "-O1",
                "-Wall",
                "-Werror",
                "-o",
                library.toString(),
                source,
                "-l:libcuda.so.1"));
    assertEquals(0, compile.status(), compile.errors());
    return new CublasStandIn(SymbolLookup.libraryLookup(library, Arena.global()));
  }

  Blas blas() {
    return new Blas(new Cublas(new NativeLibrary(symbols)));
  }

  int count(String function) throws Throwable {
    return (int)
        Linker.nativeLinker()
            .downcallHandle(symbols.findOrThrow(function), FunctionDescriptor.of(JAVA_INT))
            .invokeExact();
  }
}
