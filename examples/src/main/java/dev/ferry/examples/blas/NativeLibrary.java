package dev.ferry.examples.blas;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/**
 * A shared library on a 64-bit machine. A function's parameters are given as letters: {@code i} for
 * an int or enum, {@code f} a float, {@code l} a size, handle or address held in a long, and {@code
 * p} a pointer to a segment.
 */
record NativeLibrary(SymbolLookup symbols) {
  /** A function that returns nothing, or a status that is 0 for success. */
  record Function(String name, MethodHandle handle) {
    void call(Object... arguments) {
      Object result;
      try {
        result = handle.invokeWithArguments(arguments);
      } catch (Throwable e) {
        throw new IllegalStateException(name + " could not be called", e);
      }
      if (result instanceof Integer status && status != 0) {
        throw new IllegalStateException(name + " failed with status " + status);
      }
    }
  }

  /** Loads the first of {@code files} that there is, or names {@code product} as missing. */
  static NativeLibrary load(String product, String... files) {
    UnsupportedOperationException missing =
        new UnsupportedOperationException(
            "%s was not found. Install %s.".formatted(String.join(" or ", files), product));
    for (String file : files) {
      try {
        return new NativeLibrary(SymbolLookup.libraryLookup(file, Arena.global()));
      } catch (IllegalArgumentException e) {
        missing.addSuppressed(e);
      }
    }
    throw missing;
  }

  Function returningStatus(String name, String parameters) {
    return link(name, FunctionDescriptor.of(JAVA_INT, layouts(parameters)));
  }

  Function returningNothing(String name, String parameters) {
    return link(name, FunctionDescriptor.ofVoid(layouts(parameters)));
  }

  private Function link(String name, FunctionDescriptor signature) {
    return new Function(
        name, Linker.nativeLinker().downcallHandle(symbols.findOrThrow(name), signature));
  }

  private static MemoryLayout[] layouts(String parameters) {
    MemoryLayout[] byLetter = {JAVA_INT, JAVA_FLOAT, JAVA_LONG, ADDRESS};
    return parameters
        .replace(" ", "")
        .chars()
        .mapToObj(letter -> byLetter["iflp".indexOf(letter)])
        .toArray(MemoryLayout[]::new);
  }
}
