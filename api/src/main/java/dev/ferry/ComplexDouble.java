package dev.ferry;

/**
 * An element of {@link DataType#COMPLEX128}. Its methods are plain Java, so they work in kernels
 * too. No method waits.
 *
 * @param re the real part, stored first
 * @param im the imaginary part
 */
public record ComplexDouble(double re, double im) {
  /** Returns the sum. */
  public ComplexDouble plus(ComplexDouble other) {
    return new ComplexDouble(re + other.re, im + other.im);
  }

  /** Returns the difference. */
  public ComplexDouble minus(ComplexDouble other) {
    return new ComplexDouble(re - other.re, im - other.im);
  }

  /** Returns the product, by the plain formula of four multiplications. */
  public ComplexDouble times(ComplexDouble other) {
    return new ComplexDouble(re * other.re - im * other.im, re * other.im + im * other.re);
  }

  /** Returns the product with a real number. */
  public ComplexDouble times(double factor) {
    return new ComplexDouble(re * factor, im * factor);
  }

  /** Returns the number with the opposite imaginary part. */
  public ComplexDouble conjugate() {
    return new ComplexDouble(re, -im);
  }

  /** Returns the distance from zero, with no overflow or underflow on the way. */
  public double abs() {
    return StrictMath.hypot(re, im);
  }
}
