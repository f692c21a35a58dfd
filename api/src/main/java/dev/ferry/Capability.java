package dev.ferry;

/** Something that only some devices can do. */
public enum Capability {
  /** {@link Stream#launch}, and every operation that takes a lambda. */
  KERNELS,
  /**
   * Kernels with {@code FLOAT64} or {@code COMPLEX128} parameters, and lambdas that use {@code
   * double}.
   */
  FLOAT64_KERNELS,
  /** {@link Stream#interop} and {@link Stream#lend}. */
  INTEROP,
  /**
   * {@link Stream#launch} with {@code UINT16}, {@code UINT32}, {@code UINT64} or {@code BOOL}
   * parameters. Lambdas on those types need only {@link #KERNELS}.
   */
  UNSIGNED_KERNELS,
  /** {@link Device#adopt(Object, Runnable, DataType, Layout, long...)}. */
  ADOPT,
  /** {@link Device#pin}. */
  PIN
}
