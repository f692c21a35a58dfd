package dev.ferry.examples.blas;

import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.Stream;
import java.util.Arrays;
import java.util.List;

/**
 * Two BLAS routines on device arrays and their views. Each call is ordered like any other
 * operation, by the arrays that it lists.
 */
public final class Blas {
  private final Routines routines;

  Blas(Routines routines) {
    this.routines = routines;
  }

  /**
   * Loads the library that suits {@code device}.
   *
   * @throws UnsupportedOperationException if there is none, or it is not installed
   */
  public static Blas of(DeviceInfo device) {
    return new Blas(
        switch (device.backend()) {
          case "cuda" ->
              new Cublas(NativeLibrary.load("cuBLAS", "libcublas.so.13", "libcublas.so.12"));
          case "opencl" -> new Clblast(NativeLibrary.load("libclblast1", "libclblast.so.1"));
          case "cpu" -> new OpenBlas(NativeLibrary.load("libopenblas0", "libopenblas.so.0"));
          default -> throw new UnsupportedOperationException("No BLAS is known for " + device);
        });
  }

  /**
   * Queues {@code y += alpha * x}, for vectors of any stride that do not overlap.
   *
   * @throws IllegalArgumentException if they are not vectors of one length
   */
  public void axpy(Stream stream, float alpha, DeviceArray<Float> x, DeviceArray<Float> y) {
    if (x.rank() != 1 || !Arrays.equals(x.extents(), y.extents())) {
      throw new IllegalArgumentException(
          "axpy needs two vectors of one length, not %s and %s".formatted(shape(x), shape(y)));
    }
    if (x.length() > 0) {
      stream.interop(List.of(x, y), List.of(y), scope -> routines.axpy(scope, alpha, x, y));
    }
  }

  /**
   * Queues {@code c = a b}, for column-major matrices or blocks of them. {@code c} overlaps neither
   * of the others.
   *
   * @throws IllegalArgumentException if one is no such matrix, or the extents do not agree
   */
  public void gemm(
      Stream stream, DeviceArray<Float> a, DeviceArray<Float> b, DeviceArray<Float> c) {
    for (DeviceArray<Float> matrix : List.of(a, b, c)) {
      if (matrix.rank() != 2
          || (matrix.length() > 0 && matrix.extent(0) > 1 && matrix.stride(0) != 1)) {
        throw new IllegalArgumentException(
            "gemm needs column-major matrices, which '%s' %s is not"
                .formatted(matrix.name(), shape(matrix)));
      }
    }
    if (a.extent(0) != c.extent(0) || a.extent(1) != b.extent(0) || b.extent(1) != c.extent(1)) {
      throw new IllegalArgumentException(
          "%s times %s does not give %s".formatted(shape(a), shape(b), shape(c)));
    }
    if (a.length() == 0 || b.length() == 0) {
      stream.fill(c, 0f); // CLBlast refuses an extent of 0.
    } else {
      stream.interop(List.of(a, b), List.of(c), scope -> routines.gemm(scope, a, b, c));
    }
  }

  private static String shape(DeviceArray<?> array) {
    return Arrays.toString(array.extents());
  }
}
