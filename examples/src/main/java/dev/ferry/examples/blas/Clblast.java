package dev.ferry.examples.blas;

import static dev.ferry.examples.blas.Routines.leading;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.DeviceArray;
import dev.ferry.NativeScope;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** BLAS for OpenCL, where an array is a {@code cl_mem} and an offset in elements. */
final class Clblast implements Routines {
  private static final int COLUMN_MAJOR = 102;
  private static final int NO_TRANSPOSE = 111;
  private static final MemorySegment NO_EVENT = MemorySegment.NULL;

  private final NativeLibrary.Function saxpy;
  private final NativeLibrary.Function sgemm;

  Clblast(NativeLibrary library) {
    saxpy = library.returningStatus("CLBlastSaxpy", "l f lll lll pp");
    sgemm = library.returningStatus("CLBlastSgemm", "iii lll f lll lll f lll pp");
  }

  @Override
  public void axpy(NativeScope scope, float alpha, DeviceArray<Float> x, DeviceArray<Float> y) {
    try (Arena arena = Arena.ofConfined()) {
      saxpy.call(
          x.length(),
          alpha,
          scope.memory(x, Long.class),
          scope.byteOffset(x) / Float.BYTES,
          x.stride(0),
          scope.memory(y, Long.class),
          scope.byteOffset(y) / Float.BYTES,
          y.stride(0),
          arena.allocateFrom(JAVA_LONG, scope.stream(Long.class)),
          NO_EVENT);
    }
  }

  @Override
  public void gemm(
      NativeScope scope, DeviceArray<Float> a, DeviceArray<Float> b, DeviceArray<Float> c) {
    try (Arena arena = Arena.ofConfined()) {
      sgemm.call(
          COLUMN_MAJOR,
          NO_TRANSPOSE,
          NO_TRANSPOSE,
          c.extent(0),
          c.extent(1),
          a.extent(1),
          1f,
          scope.memory(a, Long.class),
          scope.byteOffset(a) / Float.BYTES,
          leading(a),
          scope.memory(b, Long.class),
          scope.byteOffset(b) / Float.BYTES,
          leading(b),
          0f,
          scope.memory(c, Long.class),
          scope.byteOffset(c) / Float.BYTES,
          leading(c),
          arena.allocateFrom(JAVA_LONG, scope.stream(Long.class)),
          NO_EVENT);
    }
  }
}
