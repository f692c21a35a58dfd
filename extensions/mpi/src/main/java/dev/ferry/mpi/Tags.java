package dev.ferry.mpi;

import java.util.BitSet;

/**
 * How the 32,768 tags that MPI guarantees are shared out. An instance is a range of them, which it
 * lends one at a time: two messages in flight with one tag could each take the other's bytes.
 */
final class Tags {
  /** The envelopes of the program's own messages, whose order is therefore kept. */
  static final int ENVELOPE = 0;

  static final int BALLOT = 1;
  static final int COLLECTIVE = 2;

  /** How many tags a range has. */
  static final int RANGE = 16_000;

  private static final int FIRST_HALO = 16;

  private final int first;
  private final BitSet lent = new BitSet();
  private int count;

  private Tags(int first) {
    this.first = first;
  }

  static Tags forHalos() {
    return new Tags(FIRST_HALO);
  }

  /** Returns the range for the bodies that follow envelopes. */
  static Tags forBodies() {
    return new Tags(FIRST_HALO + RANGE);
  }

  synchronized int available() {
    return RANGE - count;
  }

  /** Lends a tag. One must be {@link #available}. */
  synchronized int take() {
    int tag = first + lent.nextClearBit(0);
    take(tag);
    return tag;
  }

  synchronized void take(int tag) {
    lent.set(tag - first);
    count++;
  }

  synchronized void giveBack(int tag) {
    lent.clear(tag - first);
    count--;
  }

  synchronized boolean isLent(int tag) {
    return lent.get(tag - first);
  }

  /** Returns the tag that is {@code turn} places round the range. */
  int at(long turn) {
    return first + Math.floorMod(turn, RANGE);
  }
}
