package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Optional;

/** NVIDIA's libraries, by their names on the two systems that CUDA runs on. */
final class Platform {
  static final boolean WINDOWS = System.getProperty("os.name", "").startsWith("Windows");
  static final String DRIVER_LIBRARY = WINDOWS ? "nvcuda.dll" : "libcuda.so.1";

  private Platform() {}

  static String nvrtcLibrary(int major) {
    return WINDOWS ? "nvrtc64_" + major + "0_0.dll" : "libnvrtc.so." + major;
  }

  static String nvrtcBuiltinsLibrary(Version version) {
    return WINDOWS
        ? "nvrtc-builtins64_" + version.major() + version.minor() + ".dll"
        : "libnvrtc-builtins.so." + version;
  }

  /** Loads a library for good, by its path or from the system's library path. */
  static Optional<SymbolLookup> load(String library) {
    try {
      return Optional.of(SymbolLookup.libraryLookup(library, Arena.global()));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Links a function that returns a status. */
  static MethodHandle bind(SymbolLookup library, String name, MemoryLayout... parameters) {
    return Linker.nativeLinker()
        .downcallHandle(library.findOrThrow(name), FunctionDescriptor.of(JAVA_INT, parameters));
  }
}
