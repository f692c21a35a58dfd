package dev.ferry.interchange;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.tck.fork.Transcript;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.Arrays;

/** {@code peer.c}, a library that knows DLPack only from the real {@code dlpack.h}. */
final class CPeer {
  private final SymbolLookup library;

  CPeer(Path folder) throws IOException, InterruptedException {
    Path header = Fixtures.peer("include/dlpack/dlpack.h");
    Path built = folder.resolve("peer.so");
    Transcript.of(
            new ProcessBuilder(
                "gcc",
                "-shared",
                "-fPIC",
                "-pthread",
                "-Wall",
                "-Werror",
                "-include",
                header.toString(),
                "src/test/c/peer.c",
                "-o",
                built.toString()))
        .success();
    library = SymbolLookup.libraryLookup(built, Arena.global());
  }

  /** Calls a function whose result and parameters are all longs, pointers or strings. */
  static long call(SymbolLookup library, String function, Object... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      Object[] values =
          Arrays.stream(arguments)
              .map(value -> value instanceof String text ? arena.allocateFrom(text) : value)
              .toArray();
      MemoryLayout[] layouts =
          Arrays.stream(values)
              .map(value -> value instanceof MemorySegment ? ADDRESS : JAVA_LONG)
              .toArray(MemoryLayout[]::new);
      return (long)
          Linker.nativeLinker()
              .downcallHandle(
                  library.findOrThrow(function), FunctionDescriptor.of(JAVA_LONG, layouts))
              .invokeWithArguments(values);
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  long call(String function, Object... arguments) {
    return call(library, function, arguments);
  }

  String describe(String function, MemorySegment tensor) {
    return MemorySegment.ofAddress(call(function, tensor)).reinterpret(1000).getString(0);
  }

  /** Returns a versioned tensor of {@code data}. {@code settings} is as {@code peer.c} says. */
  MemorySegment produce(long data, String settings) {
    return MemorySegment.ofAddress(call("produce", data, settings));
  }
}
