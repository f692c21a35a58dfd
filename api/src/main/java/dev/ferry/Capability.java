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
  /** {@link Stream#interop}. */
  INTEROP
}
