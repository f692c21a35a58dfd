package dev.ferry.examples.blas;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ferry.DeviceInfo;
import dev.ferry.tck.fork.Transcript;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.Locale;

/** The library in src/test/c, which takes the place of cuBLAS on the stand-in driver. */
record CublasStandIn(SymbolLookup symbols) {
  static boolean isNeededBy(DeviceInfo device) {
    return device.backend().equals("cuda")
        && (device.name() + device.driver()).toLowerCase(Locale.ROOT).contains("stand-in");
  }

  static CublasStandIn build(Path folder) throws Exception {
    Path library = folder.resolve("libcublas-stand-in.so");
    String source = Path.of("src/test/c/cublas.c").toAbsolutePath().toString();
    ProcessBuilder compile =
        new ProcessBuilder(
            "cc",
            "-shared",
            "-fPIC",
            "-O1",
            "-Wall",
            "-Werror",
            "-o",
            library.toString(),
            source,
            "-l:libcuda.so.1");
    compile.environment().put("LIBRARY_PATH", System.getenv("LD_LIBRARY_PATH"));
    Transcript.of(compile).success();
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
