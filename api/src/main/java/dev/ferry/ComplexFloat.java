package dev.ferry;

/**
 * An element of {@link DataType#COMPLEX64}. Its methods are plain Java, so they work in kernels
 * too. No method waits.
 *
 * @param re the real part, stored first
 * @param im the imaginary part
 */
public record ComplexFloat(float re, float im) {
  /** Returns the sum. */
  public ComplexFloat plus(ComplexFloat other) {
    return new ComplexFloat(re + other.re, im + other.im);
  }

  /** Returns the difference. */
  public ComplexFloat minus(ComplexFloat other) {
    return new ComplexFloat(re - other.re, im - other.im);
  }

  /** Returns the product, by the plain formula of four multiplications. */
  public ComplexFloat times(ComplexFloat other) {
    return new ComplexFloat(re * other.re - im * other.im, re * other.im + im * other.re);
  }

  /** Returns the product with a real number. */
  public ComplexFloat times(float factor) {
    return new ComplexFloat(re * factor, im * factor);
  }

  /** Returns the number with the opposite imaginary part. */
  public ComplexFloat conjugate() {
    return new ComplexFloat(re, -im);
  }

  /**
   * Returns the distance from zero to within two units in the last place, with no overflow or
   * underflow on the way. It uses floats alone, so that it also runs on a device without doubles.
   */
  public float abs() {
    if (Float.isInfinite(re) || Float.isInfinite(im)) {
      return Float.POSITIVE_INFINITY;
    }
    float larger = Math.max(Math.abs(re), Math.abs(im));
    float scale = larger > 0x1p50f ? 0x1p-80f : larger < 0x1p-50f ? 0x1p90f : 1;
    float x = re * scale;
    float y = im * scale;
    return (float) Math.sqrt(x * x + y * y) / scale;
  }
}
