package dev.ferry.compiler.ir;

/**
 * A value that is the same for every item of a launch: an extent, a stride or a captured number.
 *
 * @param index its place among the launch's words
 */
public record Input(Type type, int index) implements Value {
  /** The launch's own extents take the first words. Those beyond its rank are 1. */
  public static final int LAUNCH_WORDS = 3;

  /** Returns the number of items along an axis of the launch. */
  public static Input launchExtent(int axis) {
    return new Input(Type.LONG, axis);
  }

  @Override
  public String toString() {
    return "in" + index;
  }
}
