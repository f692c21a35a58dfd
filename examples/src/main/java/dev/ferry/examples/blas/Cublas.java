package dev.ferry.examples.blas;

import static dev.ferry.examples.blas.Routines.address;
import static dev.ferry.examples.blas.Routines.leading;
import static java.lang.Math.toIntExact;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.DeviceArray;
import dev.ferry.NativeScope;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** BLAS for CUDA, with one cuBLAS handle a device, which Ferry closes before the context. */
final class Cublas implements Routines {
  private static final int NO_TRANSPOSE = 0;

  private record Handle(long value, NativeLibrary.Function destroy) implements AutoCloseable {
    @Override
    public void close() {
      destroy.call(value);
    }
  }

  private final NativeLibrary.Function create;
  private final NativeLibrary.Function destroy;
  private final NativeLibrary.Function setStream;
  private final NativeLibrary.Function saxpy;
  private final NativeLibrary.Function sgemm;

  Cublas(NativeLibrary library) {
    create = library.returningStatus("cublasCreate_v2", "p");
    destroy = library.returningStatus("cublasDestroy_v2", "l");
    setStream = library.returningStatus("cublasSetStream_v2", "l l");
    saxpy = library.returningStatus("cublasSaxpy_v2", "l i p li li");
    sgemm = library.returningStatus("cublasSgemm_v2", "l ii iii p li li p li");
  }

  @Override
  public void axpy(NativeScope scope, float alpha, DeviceArray<Float> x, DeviceArray<Float> y) {
    Handle handle = scope.resource(Handle.class, this::newHandle);
    // The handle holds the stream, so threads on other streams must take turns with it.
    synchronized (handle) {
      try (Arena arena = Arena.ofConfined()) {
        setStream.call(handle.value(), scope.stream(Long.class));
        saxpy.call(
            handle.value(),
            toIntExact(x.length()),
            arena.allocateFrom(JAVA_FLOAT, alpha),
            address(scope, x),
            toIntExact(x.stride(0)),
            address(scope, y),
            toIntExact(y.stride(0)));
      }
    }
  }

  @Override
  public void gemm(
      NativeScope scope, DeviceArray<Float> a, DeviceArray<Float> b, DeviceArray<Float> c) {
    Handle handle = scope.resource(Handle.class, this::newHandle);
    synchronized (handle) {
      try (Arena arena = Arena.ofConfined()) {
        setStream.call(handle.value(), scope.stream(Long.class));
        sgemm.call(
            handle.value(),
            NO_TRANSPOSE,
            NO_TRANSPOSE,
            toIntExact(c.extent(0)),
            toIntExact(c.extent(1)),
            toIntExact(a.extent(1)),
            arena.allocateFrom(JAVA_FLOAT, 1f),
            address(scope, a),
            toIntExact(leading(a)),
            address(scope, b),
            toIntExact(leading(b)),
            arena.allocateFrom(JAVA_FLOAT, 0f),
            address(scope, c),
            toIntExact(leading(c)));
      }
    }
  }

  private Handle newHandle() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(JAVA_LONG);
      create.call(result);
      return new Handle(result.get(JAVA_LONG, 0), destroy);
    }
  }
}
