package dev.ferry.blas.spi;

import dev.ferry.NativeScope;

/**
 * A native library's routines. Each is called inside an {@code interop} action that lists the
 * call's arrays, from any number of threads, and queues its work on the scope's stream. Handles
 * belong in {@link NativeScope#resource}.
 *
 * <p>A call has been checked: its type is one of the four, every extent is from 1 to a billion,
 * alpha is not zero, and the target overlaps no input. A routine that throws {@link
 * dev.ferry.DeviceOutOfMemoryException} must have queued nothing. It is called once more, after
 * Ferry has emptied its pool.
 */
public interface Library {
  /** Returns the library's name, followed by its version if that is known. */
  String name();

  /**
   * Queues {@code call}, and returns true. If it returns false, it has queued nothing, and the
   * portable product does the work. It must not read the target if beta is zero.
   */
  <T> boolean gemm(NativeScope scope, Gemm<T> call);

  /** Does what {@link #gemm} does, for a matrix and a vector. */
  <T> boolean gemv(NativeScope scope, Gemv<T> call);

  /** Returns whether it takes {@link Matrix.Form#CONJUGATED}, which standard BLAS lacks. */
  default boolean takesConjugated() {
    return false;
  }

  /** Returns whether {@link #gemv} multiplies the target by a zero beta. Ferry clears it first. */
  default boolean gemvAlwaysReadsTarget() {
    return false;
  }
}
