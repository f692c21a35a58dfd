package dev.ferry.benchmarks.raw;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import jcuda.NativePointerObject;

/** CUDA's driver with no binding in between: the least that Java can pay. None of these waits. */
final class CudaDowncalls {
  private static final SymbolLookup DRIVER =
      SymbolLookup.libraryLookup(
          System.getProperty("os.name").startsWith("Windows") ? "nvcuda.dll" : "libcuda.so.1",
          Arena.global());

  private static final MemoryLayout I = JAVA_INT;
  private static final MemoryLayout L = JAVA_LONG;

  private static final MethodHandle UPLOAD = bind("cuMemcpyHtoDAsync_v2", L, L, L, L);
  private static final MethodHandle DOWNLOAD = bind("cuMemcpyDtoHAsync_v2", L, L, L, L);
  private static final MethodHandle COPY = bind("cuMemcpyDtoDAsync_v2", L, L, L, L);
  private static final MethodHandle RECORD = bind("cuEventRecord", L, L);
  private static final MethodHandle WAIT = bind("cuStreamWaitEvent", L, L, I);
  private static final MethodHandle LAUNCH =
      bind("cuLaunchKernel", L, I, I, I, I, I, I, I, L, L, L);

  private static final String BATCH = "cuMemcpyBatchAsync_v2";

  private CudaDowncalls() {}

  /** Returns the handle or address that a JCuda call has put in {@code object}. */
  static long handle(NativePointerObject object) {
    return new NativePointerObject(object) {
      long value() {
        return getNativePointer();
      }
    }.value();
  }

  static void upload(long source, long target, long byteSize, long stream) {
    int status;
    try {
      status = (int) UPLOAD.invokeExact(target, source, byteSize, stream);
    } catch (Throwable e) {
      throw failure(e);
    }
    RawCuda.check(status);
  }

  static void download(long source, long target, long byteSize, long stream) {
    int status;
    try {
      status = (int) DOWNLOAD.invokeExact(target, source, byteSize, stream);
    } catch (Throwable e) {
      throw failure(e);
    }
    RawCuda.check(status);
  }

  static void copy(long source, long target, long byteSize, long stream) {
    int status;
    try {
      status = (int) COPY.invokeExact(target, source, byteSize, stream);
    } catch (Throwable e) {
      throw failure(e);
    }
    RawCuda.check(status);
  }

  /** Makes what {@code later} does from now on follow what {@code earlier} has been given. */
  static void order(long earlier, long event, long later) {
    int recorded;
    int waited;
    try {
      recorded = (int) RECORD.invokeExact(event, earlier);
      waited = (int) WAIT.invokeExact(later, event, 0);
    } catch (Throwable e) {
      throw failure(e);
    }
    RawCuda.check(recorded);
    RawCuda.check(waited);
  }

  /** Launches one block. {@code parameters} is the address of the pointers to their values. */
  static void launch(long function, int threads, long stream, long parameters) {
    int status;
    try {
      status =
          (int) LAUNCH.invokeExact(function, 1, 1, 1, threads, 1, 1, 0, stream, parameters, 0L);
    } catch (Throwable e) {
      throw failure(e);
    }
    RawCuda.check(status);
  }

  /** Returns whether the driver has CUDA 13's call for many copies at once. */
  static boolean hasBatches() {
    return DRIVER.find(BATCH).isPresent();
  }

  /** Returns the one call that queues all the copies, whose lists live in {@code arena}. */
  static Runnable batch(long[] sources, long[] targets, long[] sizes, long stream, Arena arena) {
    MethodHandle batch = bind(BATCH, L, L, L, L, L, L, L, L);
    long from = arena.allocateFrom(JAVA_LONG, sources).address();
    long to = arena.allocateFrom(JAVA_LONG, targets).address();
    long bytes = arena.allocateFrom(JAVA_LONG, sizes).address();
    long count = sizes.length;
    // One CUmemcpyAttributes for all: read the sources in stream order, with no hints or flags.
    long attributes = arena.allocateFrom(JAVA_INT, 1, 0, 0, 0, 0, 0).address();
    MemorySegment first = arena.allocateFrom(JAVA_LONG, 0);
    return () -> {
      int status;
      try {
        status =
            (int)
                batch.invokeExact(to, from, bytes, count, attributes, first.address(), 1L, stream);
      } catch (Throwable e) {
        throw failure(e);
      }
      RawCuda.check(status);
    };
  }

  private static MethodHandle bind(String name, MemoryLayout... parameters) {
    return Linker.nativeLinker()
        .downcallHandle(DRIVER.findOrThrow(name), FunctionDescriptor.of(JAVA_INT, parameters));
  }

  private static IllegalStateException failure(Throwable cause) {
    return new IllegalStateException("The downcall failed", cause);
  }
}
