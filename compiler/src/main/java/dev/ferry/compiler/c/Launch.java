package dev.ferry.compiler.c;

/**
 * What the numbers that a kernel is given are worked out from.
 *
 * @param words the program's inputs by index, of which the first are the launch's extents
 * @param weight how many of the user's items one item of the launch does the work of
 * @param ordinal how many earlier launches share its {@link FaultRecord}
 */
@SuppressWarnings("ArrayRecordComponent") // It lives for one call, and is never compared.
public record Launch(long[] words, long weight, int ordinal) {
  /** Returns the number of items. */
  long items() {
    return words[0] * words[1] * words[2];
  }
}
