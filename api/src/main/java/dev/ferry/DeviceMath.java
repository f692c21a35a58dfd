package dev.ferry;

/**
 * Maths functions that a kernel leaves to its device. They are faster than those of {@link Math},
 * and their last bits differ between devices, so they are outside the promise of one result.
 * Outside a kernel they use {@link Math}. No method waits.
 */
public final class DeviceMath {
  private DeviceMath() {}

  /** Returns e to the power {@code x}. */
  public static float exp(float x) {
    return (float) Math.exp(x);
  }

  /** Returns e to the power {@code x}. */
  public static double exp(double x) {
    return Math.exp(x);
  }

  /** Returns the natural logarithm. */
  public static float log(float x) {
    return (float) Math.log(x);
  }

  /** Returns the natural logarithm. */
  public static double log(double x) {
    return Math.log(x);
  }

  /** Returns {@code x} to the power {@code y}. */
  public static float pow(float x, float y) {
    return (float) Math.pow(x, y);
  }

  /** Returns {@code x} to the power {@code y}. */
  public static double pow(double x, double y) {
    return Math.pow(x, y);
  }

  /** Returns the sine of an angle in radians. */
  public static float sin(float x) {
    return (float) Math.sin(x);
  }

  /** Returns the sine of an angle in radians. */
  public static double sin(double x) {
    return Math.sin(x);
  }

  /** Returns the cosine of an angle in radians. */
  public static float cos(float x) {
    return (float) Math.cos(x);
  }

  /** Returns the cosine of an angle in radians. */
  public static double cos(double x) {
    return Math.cos(x);
  }

  /** Returns the hyperbolic tangent. */
  public static float tanh(float x) {
    return (float) Math.tanh(x);
  }

  /** Returns the hyperbolic tangent. */
  public static double tanh(double x) {
    return Math.tanh(x);
  }

  /** Returns one over the square root. */
  public static float rsqrt(float x) {
    return (float) (1 / Math.sqrt(x));
  }

  /** Returns one over the square root. */
  public static double rsqrt(double x) {
    return 1 / Math.sqrt(x);
  }
}
