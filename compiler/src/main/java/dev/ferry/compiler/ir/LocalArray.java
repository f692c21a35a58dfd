package dev.ferry.compiler.ir;

/**
 * An array that belongs to one run of one function. It holds anything until it is written.
 *
 * @param id a number that no other local array of the function has
 * @param length the number of elements, which may be 0
 */
public record LocalArray(int id, Type type, int length) {
  @Override
  public String toString() {
    return "local" + id;
  }
}
