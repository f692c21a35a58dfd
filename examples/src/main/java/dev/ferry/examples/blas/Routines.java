package dev.ferry.examples.blas;

import dev.ferry.DeviceArray;
import dev.ferry.NativeScope;

/** One library's translation of calls that {@link Blas} has checked. No array is empty. */
interface Routines {
  void axpy(NativeScope scope, float alpha, DeviceArray<Float> x, DeviceArray<Float> y);

  void gemm(NativeScope scope, DeviceArray<Float> a, DeviceArray<Float> b, DeviceArray<Float> c);

  /** Returns the address of the first element, where a backend's raw memory is a pointer. */
  static long address(NativeScope scope, DeviceArray<?> array) {
    return scope.memory(array, Long.class) + scope.byteOffset(array);
  }

  /** Returns the leading dimension, which BLAS checks even if there is only one column. */
  static long leading(DeviceArray<?> matrix) {
    return Math.max(matrix.stride(1), matrix.extent(0));
  }
}
