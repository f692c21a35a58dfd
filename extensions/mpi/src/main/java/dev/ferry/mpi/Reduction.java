package dev.ferry.mpi;

/**
 * How {@link World#allReduce} joins two elements. Unsigned types count as unsigned, and a 16-bit
 * float is rounded to nearest even after each step. Any NaN that a step yields becomes the type's
 * usual one, such as {@link Double#NaN}. Later releases may add constants.
 */
public enum Reduction {
  /** Java's {@code +}, so integers wrap round. It takes every type but {@code BOOL}. */
  SUM,
  /** {@link Math#min}, which for {@code BOOL} is "and". It takes no complex type. */
  MIN,
  /** {@link Math#max}, which for {@code BOOL} is "or". It takes no complex type. */
  MAX
}
