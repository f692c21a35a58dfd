package dev.ferry.examples.blas;

import static dev.ferry.examples.blas.Routines.address;
import static dev.ferry.examples.blas.Routines.leading;
import static java.lang.Math.toIntExact;

import dev.ferry.DeviceArray;
import dev.ferry.NativeScope;

/** BLAS for the cpu backend, whose arrays are ready when an action starts. */
final class OpenBlas implements Routines {
  private static final int COLUMN_MAJOR = 102;
  private static final int NO_TRANSPOSE = 111;

  private final NativeLibrary.Function saxpy;
  private final NativeLibrary.Function sgemm;

  OpenBlas(NativeLibrary library) {
    saxpy = library.returningNothing("cblas_saxpy", "i f li li");
    sgemm = library.returningNothing("cblas_sgemm", "iii iii f li li f li");
  }

  @Override
  public void axpy(NativeScope scope, float alpha, DeviceArray<Float> x, DeviceArray<Float> y) {
    saxpy.call(
        toIntExact(x.length()),
        alpha,
        address(scope, x),
        toIntExact(x.stride(0)),
        address(scope, y),
        toIntExact(y.stride(0)));
  }

  @Override
  public void gemm(
      NativeScope scope, DeviceArray<Float> a, DeviceArray<Float> b, DeviceArray<Float> c) {
    sgemm.call(
        COLUMN_MAJOR,
        NO_TRANSPOSE,
        NO_TRANSPOSE,
        toIntExact(c.extent(0)),
        toIntExact(c.extent(1)),
        toIntExact(a.extent(1)),
        1f,
        address(scope, a),
        toIntExact(leading(a)),
        address(scope, b),
        toIntExact(leading(b)),
        0f,
        address(scope, c),
        toIntExact(leading(c)));
  }
}
