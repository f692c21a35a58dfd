package dev.ferry.blas;

/**
 * What a product does to each element of an operand before it uses it. A transpose is a view, so
 * the conjugate transpose of {@code a} is {@code a.transpose()} with {@link #CONJUGATE}.
 */
public enum Op {
  /** Takes the element as it is. */
  NONE,
  /** Takes the complex conjugate. A real number is its own. */
  CONJUGATE
}
