package dev.ferry.runtime.host;

/**
 * Learns whether several threads copy faster than one. Where one core can fill the memory bus, or
 * the others are busy, they are slower, and nothing but trying can tell.
 */
final class Sharing {
  /** How to do one long copy. */
  enum Way {
    ALONE,
    SHARED,
    /** A little of it alone and the rest shared, with both parts timed. */
    TRIAL
  }

  /** One odd trial does not turn a settled choice round. */
  private static final int SETTLED = 2;

  private static final int COPIES_A_TRIAL = 16;

  /** The trials that sharing has won less those it has lost, within the settled range. */
  private int score = SETTLED - 1;

  private int copiesSinceTrial;

  synchronized Way next() {
    if (Math.abs(score) < SETTLED || ++copiesSinceTrial == COPIES_A_TRIAL) {
      copiesSinceTrial = 0;
      return Way.TRIAL;
    }
    return score > 0 ? Way.SHARED : Way.ALONE;
  }

  synchronized void noteTrial(double nanosAByteAlone, double nanosAByteShared) {
    score = Math.clamp(score + (nanosAByteShared < nanosAByteAlone ? 1 : -1), -SETTLED, SETTLED);
  }
}
