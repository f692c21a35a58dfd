package dev.ferry.compiler.ir;

/**
 * An array that a launch supplies. Two slots may be given the same bytes.
 *
 * @param index its place among the launch's arrays
 * @param unitAxis an axis whose stride is 1 in every launch of the program, or -1
 * @param firstWord where its extents, and then its strides, lie among the launch's words
 * @param isWorkspace whether the compiler added it, so that the race check leaves it alone
 */
public record ArraySlot(
    int index, Element element, int rank, int unitAxis, int firstWord, boolean isWorkspace) {
  /** Returns the number of elements along an axis. */
  public Input extent(int axis) {
    return new Input(Type.LONG, firstWord + axis);
  }

  /** Returns the distance in elements between neighbours along an axis. It is never negative. */
  public Value stride(int axis) {
    return axis == unitAxis ? Constant.of(1L) : new Input(Type.LONG, firstWord + rank + axis);
  }

  /** Returns the first word after this array's. */
  public int endWord() {
    return firstWord + 2 * rank;
  }

  @Override
  public String toString() {
    return "array" + index;
  }
}
