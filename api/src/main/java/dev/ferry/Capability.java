package dev.ferry;

/** Something that only some devices can do. */
public enum Capability {
  /** {@link Stream#launch}. */
  KERNELS,
  /** Kernels with {@code FLOAT64} or {@code COMPLEX128} parameters. */
  FLOAT64_KERNELS,
  /** {@link Stream#interop}. */
  INTEROP
}
