package dev.ferry.benchmarks.raw;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.NativeScope;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.blas.Blas;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.List;

/**
 * A BLAS library called by hand, in its default mode, on row-major squares of doubles or complex
 * doubles. Ferry lends the memory and the stream once for a whole turn, and does nothing else.
 */
public final class RawBlas {
  /** Queues one product, of the matrices that start at element {@code first} of each array. */
  private interface Product {
    void run(long first) throws Throwable;
  }

  /** A library's own way to address the three arrays. */
  private interface Caller {
    Product in(NativeScope scope) throws Throwable;
  }

  private record CublasHandle(long value, MethodHandle destroy) implements AutoCloseable {
    @Override
    public void close() {
      try {
        check((int) destroy.invokeExact(value));
      } catch (Throwable e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static final int ROW_MAJOR = 101;
  private static final int AS_STORED = 111;
  private static final MemoryLayout COMPLEX = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE);
  private static final MemorySegment ONE = Arena.global().allocateFrom(JAVA_DOUBLE, 1, 0);
  private static final MemorySegment ZERO = Arena.global().allocateFrom(JAVA_DOUBLE, 0, 0);

  private final Rig rig;
  private final DeviceArray<?> a;
  private final DeviceArray<?> b;
  private final DeviceArray<?> c;
  private final int n;
  private final boolean isComplex;
  private final Caller caller;

  /** Prepares {@code c = a b}, for matrices or batches of them, by the library that Ferry found. */
  public RawBlas(Rig rig, DeviceArray<?> a, DeviceArray<?> b, DeviceArray<?> c) {
    this.rig = rig;
    this.a = a;
    this.b = b;
    this.c = c;
    n = (int) c.extent(c.rank() - 1);
    isComplex = c.type() == DataType.COMPLEX128;
    // Once Ferry has loaded a library, its bare name gives that copy.
    String name = Blas.of(rig.device()).name();
    caller =
        switch (rig.device().info().backend()) {
          case "cuda" -> cublas(load("libcublas.so." + name.replaceAll("\\D*(\\d+).*", "$1")));
          case "opencl" -> clblast(load("libclblast.so.1"));
          default -> openBlas(load("libopenblas.so.0"));
        };
  }

  /** Queues one call for each matrix, and all that {@code repeats} times. */
  public void queue(int repeats) {
    rig.stream()
        .interop(
            List.of(a, b),
            List.of(c),
            scope -> {
              try {
                Product product = caller.in(scope);
                for (int repeat = 0; repeat < repeats; repeat++) {
                  for (long first = 0; first < c.length(); first += (long) n * n) {
                    product.run(first);
                  }
                }
              } catch (Throwable e) {
                throw new IllegalStateException("The direct call failed", e);
              }
            });
  }

  private Caller openBlas(SymbolLookup library) {
    MemoryLayout scalar = isComplex ? ADDRESS : JAVA_DOUBLE;
    MethodHandle gemm =
        link(library, isComplex ? "cblas_zgemm" : "cblas_dgemm", "iiiiiislilisli", scalar);
    MethodHandle call = gemm.asType(gemm.type().changeReturnType(void.class));
    long bytes = c.type().byteSize();
    return scope -> {
      long x = scope.memory(a, Long.class);
      long y = scope.memory(b, Long.class);
      long z = scope.memory(c, Long.class);
      return first -> {
        long at = first * bytes;
        if (isComplex) {
          call.invokeExact(
              ROW_MAJOR, AS_STORED, AS_STORED, n, n, n, ONE, x + at, n, y + at, n, ZERO, z + at, n);
        } else {
          call.invokeExact(
              ROW_MAJOR, AS_STORED, AS_STORED, n, n, n, 1.0, x + at, n, y + at, n, 0.0, z + at, n);
        }
      };
    };
  }

  private Caller clblast(SymbolLookup library) {
    MethodHandle gemm =
        link(
            library,
            isComplex ? "CLBlastZgemm" : "CLBlastDgemm",
            "iiilllsllllllslllpp",
            isComplex ? COMPLEX : JAVA_DOUBLE);
    long side = n;
    MemorySegment queue = Arena.ofAuto().allocate(JAVA_LONG);
    MemorySegment noEvent = MemorySegment.NULL;
    return scope -> {
      long x = scope.memory(a, Long.class);
      long y = scope.memory(b, Long.class);
      long z = scope.memory(c, Long.class);
      queue.set(JAVA_LONG, 0, scope.stream(Long.class));
      return at ->
          check(
              isComplex
                  ? (int)
                      gemm.invokeExact(
                          ROW_MAJOR, AS_STORED, AS_STORED, side, side, side, ONE, x, at, side, y,
                          at, side, ZERO, z, at, side, queue, noEvent)
                  : (int)
                      gemm.invokeExact(
                          ROW_MAJOR, AS_STORED, AS_STORED, side, side, side, 1.0, x, at, side, y,
                          at, side, 0.0, z, at, side, queue, noEvent));
    };
  }

  private Caller cublas(SymbolLookup library) {
    MethodHandle gemm =
        link(library, isComplex ? "cublasZgemm_v2" : "cublasDgemm_v2", "liiiiiplilipli", ADDRESS);
    long bytes = c.type().byteSize();
    return scope -> {
      long handle = scope.resource(CublasHandle.class, () -> newHandle(library, scope)).value();
      long x = scope.memory(a, Long.class);
      long y = scope.memory(b, Long.class);
      long z = scope.memory(c, Long.class);
      return first -> {
        long at = first * bytes;
        // It knows only column-major matrices, so it gets the transposes in the other order.
        check(
            (int)
                gemm.invokeExact(
                    handle, 0, 0, n, n, n, ONE, y + at, n, x + at, n, ZERO, z + at, n));
      };
    };
  }

  private static CublasHandle newHandle(SymbolLookup library, NativeScope scope) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(JAVA_LONG);
      check((int) link(library, "cublasCreate_v2", "p", ADDRESS).invokeExact(result));
      long handle = result.get(JAVA_LONG, 0);
      long stream = scope.stream(Long.class);
      check((int) link(library, "cublasSetStream_v2", "ll", ADDRESS).invokeExact(handle, stream));
      return new CublasHandle(handle, link(library, "cublasDestroy_v2", "l", ADDRESS));
    } catch (Throwable e) {
      throw new IllegalStateException("cuBLAS did not start", e);
    }
  }

  private static SymbolLookup load(String file) {
    return SymbolLookup.libraryLookup(file, Arena.global());
  }

  /** The letters stand for an int, a long, a pointer and a {@code scalar}. */
  private static MethodHandle link(
      SymbolLookup library, String name, String letters, MemoryLayout scalar) {
    MemoryLayout[] layouts = {JAVA_INT, JAVA_LONG, ADDRESS, scalar};
    MemoryLayout[] parameters =
        letters.chars().mapToObj(c -> layouts["ilps".indexOf(c)]).toArray(MemoryLayout[]::new);
    return Linker.nativeLinker()
        .downcallHandle(
            library.findOrThrow(name),
            name.startsWith("cblas")
                ? FunctionDescriptor.ofVoid(parameters)
                : FunctionDescriptor.of(JAVA_INT, parameters));
  }

  private static void check(int status) {
    if (status != 0) {
      throw new IllegalStateException("The library gave status " + status);
    }
  }
}
