package dev.ferry.compiler.ir;

/** A value that is known when the program is compiled. */
public record Constant(Type type, long word) implements Value {
  /** Returns a BOOL. */
  public static Constant of(boolean value) {
    return new Constant(Type.BOOL, value ? 1 : 0);
  }

  /** Returns an INT. */
  public static Constant of(int value) {
    return new Constant(Type.INT, value);
  }

  /** Returns a LONG. */
  public static Constant of(long value) {
    return new Constant(Type.LONG, value);
  }

  /** Returns a FLOAT. */
  public static Constant of(float value) {
    return new Constant(Type.FLOAT, Float.floatToRawIntBits(value));
  }

  /** Returns a DOUBLE. */
  public static Constant of(double value) {
    return new Constant(Type.DOUBLE, Double.doubleToRawLongBits(value));
  }

  /** Returns the zero, or the false, of a type. */
  public static Constant zero(Type type) {
    return new Constant(type, 0);
  }

  /** Returns the value of a FLOAT. */
  public float asFloat() {
    return Float.intBitsToFloat((int) word);
  }

  /** Returns the value of a DOUBLE. */
  public double asDouble() {
    return Double.longBitsToDouble(word);
  }

  @Override
  public String toString() {
    return switch (type) {
      case BOOL -> Boolean.toString(word != 0);
      case INT -> Long.toString(word);
      case LONG -> word + "L";
      case FLOAT -> asFloat() + "f";
      case DOUBLE -> Double.toString(asDouble());
    };
  }
}
