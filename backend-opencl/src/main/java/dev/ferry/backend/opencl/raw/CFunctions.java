package dev.ferry.backend.opencl.raw;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Calls a library's functions of up to four integers or pointers by name, away from hot paths.
 * Those travel in registers, so one handle serves all, and a result of 32 bits needs a cast.
 */
final class CFunctions {
  static final CFunctions LIBC = new CFunctions(Linker.nativeLinker().defaultLookup());

  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  private final SymbolLookup library;
  private final Map<String, MemorySegment> found = new ConcurrentHashMap<>();

  CFunctions(SymbolLookup library) {
    this.library = library;
  }

  /** Returns the address of a function that ignores any arguments, and returns 0. */
  static long doNothing() {
    return LIBC.address("sched_yield");
  }

  boolean has(String name) {
    return library.find(name).isPresent();
  }

  long address(String name) {
    return function(name).address();
  }

  long call(String name, long... arguments) {
    MemorySegment function = function(name);
    long[] four = Arrays.copyOf(arguments, 4);
    try {
      return (long) CALL.invokeExact(function, four[0], four[1], four[2], four[3]);
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  private MemorySegment function(String name) {
    return found.computeIfAbsent(name, library::findOrThrow);
  }
}
