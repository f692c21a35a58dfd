package dev.ferry.examples;

/** A cold plate on which the outline of a ferry is kept hot, and its windows and the sea cold. */
record Plate(int width, int height) {
  /** The lowest temperature, in kelvin. */
  static final float COLD = 280;

  /** The highest temperature, in kelvin. */
  static final float HOT = 1000;

  /** Returns the temperature at which a cell is held, or 0 if it is free. The rim is held cold. */
  float heldAt(int x, int y) {
    if (x <= 0 || y <= 0 || x >= width - 1 || y >= height - 1) {
      return COLD;
    }
    // In heights of the plate: across from its middle, and down from its top.
    double across = (x - width / 2.0) / height;
    double down = (double) y / height;
    if (isWave(across, down) || isWindow(across, down)) {
      return COLD;
    }
    return isShip(across, down) || isSmoke(across, down) ? HOT : 0;
  }

  private static boolean isShip(double x, double y) {
    boolean hull = within(y, 0.60, 0.72) && within(x, -0.56 + (y - 0.6) / 3, 0.62 - (y - 0.6));
    boolean deck = within(y, 0.50, 0.60) && within(x, -0.44, 0.34 + (y - 0.5) / 2);
    boolean bridge = within(y, 0.42, 0.50) && within(x, -0.30, 0.20 + (y - 0.42) / 2);
    boolean funnel = within(y, 0.32, 0.42) && within(x - (y - 0.32) / 4, -0.19, -0.09);
    return hull || deck || bridge || funnel;
  }

  private static boolean isWindow(double x, double y) {
    double fromNearest = Math.IEEEremainder(x, 0.09);
    return (within(x, -0.40, 0.31) && inDisc(fromNearest, y - 0.555, 0.02))
        || (within(x, -0.22, 0.13) && inDisc(fromNearest, y - 0.465, 0.015));
  }

  private static boolean isSmoke(double x, double y) {
    return inDisc(x + 0.25, y - 0.23, 0.014)
        || inDisc(x + 0.41, y - 0.19, 0.022)
        || inDisc(x + 0.61, y - 0.20, 0.03);
  }

  /** StrictMath gives the same cells on every machine. */
  private static boolean isWave(double x, double y) {
    return Math.abs(y - 0.85 - 0.025 * StrictMath.sin(22 * x)) < 0.008;
  }

  private static boolean within(double value, double low, double high) {
    return low <= value && value <= high;
  }

  private static boolean inDisc(double x, double y, double radius) {
    return x * x + y * y <= radius * radius;
  }
}
