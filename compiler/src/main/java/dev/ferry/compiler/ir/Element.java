package dev.ferry.compiler.ir;

/** How an array's elements are stored. Bytes and shorts are signed, as in Java. */
public enum Element {
  BYTE(Type.INT, 1, 1),
  SHORT(Type.INT, 2, 1),
  INT(Type.INT, 4, 1),
  LONG(Type.LONG, 8, 1),
  FLOAT(Type.FLOAT, 4, 1),
  DOUBLE(Type.DOUBLE, 8, 1),
  COMPLEX_FLOAT(Type.FLOAT, 4, 2),
  COMPLEX_DOUBLE(Type.DOUBLE, 8, 2);

  private final Type type;
  private final int partBytes;
  private final int parts;

  Element(Type type, int partBytes, int parts) {
    this.type = type;
    this.partBytes = partBytes;
    this.parts = parts;
  }

  /** Returns the type that a part is loaded as. A store drops the bits that do not fit. */
  public Type type() {
    return type;
  }

  /** Returns the size of one part. */
  public int partBytes() {
    return partBytes;
  }

  /** Returns 2 for a complex element, whose real part is part 0, and 1 for any other. */
  public int parts() {
    return parts;
  }
}
