package dev.ferry.mpi;

/** How the 32,768 tags that MPI guarantees are shared out. */
final class Tags {
  /** The envelopes of the program's own messages, whose order is therefore kept. */
  static final int ENVELOPE = 0;

  static final int BALLOT = 1;
  static final int COLLECTIVE = 2;

  /** How many tags halos have, and how many the bodies that follow envelopes have. */
  static final int RANGE = 16_000;

  private static final int FIRST_HALO = 16;
  private static final int FIRST_BODY = FIRST_HALO + RANGE;

  private Tags() {}

  static int halo(long count) {
    return FIRST_HALO + Math.floorMod(count, RANGE);
  }

  static int body(long count) {
    return FIRST_BODY + Math.floorMod(count, RANGE);
  }
}
