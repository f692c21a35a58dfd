package dev.ferry.system.lambda;

import dev.ferry.tck.lambda.Operands;
import java.util.Locale;
import java.util.random.RandomGenerator;

/** A type of number in a random kernel. */
enum Primitive {
  BYTE("Byte", "INT8"),
  SHORT("Short", "INT16"),
  CHAR("Character", ""),
  INT("Integer", "INT32"),
  LONG("Long", "INT64"),
  FLOAT("Float", "FLOAT32"),
  DOUBLE("Double", "FLOAT64");

  final String box;

  /** The name of the type of an array that holds it, if there is one. */
  final String dataType;

  Primitive(String box, String dataType) {
    this.box = box;
    this.dataType = dataType;
  }

  boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** Returns whether Java's operators widen it to an int. */
  boolean isNarrow() {
    return compareTo(INT) < 0;
  }

  /** Returns a constant of this type, which is often an edge value. */
  String literal(RandomGenerator random) {
    int item = random.nextInt(3) == 0 ? random.nextInt(32) : Operands.PAIRS;
    return switch (this) {
      case LONG -> "(" + Operands.ofLong(random, 0, item) + "L)";
      case FLOAT -> real(Float.toHexString(Operands.ofFloat(random, 0, item)), "f");
      case DOUBLE -> real(Double.toHexString(Operands.ofDouble(random, 0, item)), "d");
      default -> "((" + this + ") (" + Operands.ofInt(random, 0, item) + "))";
    };
  }

  private String real(String hex, String suffix) {
    return switch (hex) {
      case "NaN" -> box + ".NaN";
      case "Infinity" -> box + ".POSITIVE_INFINITY";
      case "-Infinity" -> box + ".NEGATIVE_INFINITY";
      default -> "(" + hex + suffix + ")";
    };
  }

  /** Returns a long that has all the bits of {@code value}, but no NaN's payload. */
  String bits(String value) {
    return switch (this) {
      case FLOAT -> "Float.floatToIntBits(" + value + ")";
      case DOUBLE -> "Double.doubleToLongBits(" + value + ")";
      default -> value;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
