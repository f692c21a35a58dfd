package dev.ferry.compiler.ir;

import java.util.Locale;

/** The type of a value. Java's {@code boolean}, {@code byte}, {@code char} and so on are INT. */
public enum Type {
  /** The result of a comparison. It never reaches memory, a call or a fault's values. */
  BOOL,
  INT,
  LONG,
  FLOAT,
  DOUBLE;

  /** Returns whether this is INT or LONG. */
  public boolean isInteger() {
    return this == INT || this == LONG;
  }

  /** Returns whether this is FLOAT or DOUBLE. */
  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** Returns the size of a number of this type. */
  public int byteSize() {
    return this == LONG || this == DOUBLE ? 8 : 4;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
