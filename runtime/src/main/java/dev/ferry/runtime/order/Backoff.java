package dev.ferry.runtime.order;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;

/** The pauses of a thread that waits for whichever of several things comes first, by asking. */
public final class Backoff {
  private static final long FIRST_NANOS = 20_000;
  private static final long LONGEST_NANOS = 1_000_000;

  /** However long a round of questions takes, it is at most a fifth of the thread's time. */
  private static final int PAUSE_TO_ROUND = 4;

  private static final long LONGEST_ROUND_NANOS = 25_000_000;

  private long nanos = FIRST_NANOS;
  private long roundStart = System.nanoTime();

  /** Pauses, uninterruptibly, and a little longer each time. */
  public void pause() {
    long round = Math.min(System.nanoTime() - roundStart, LONGEST_ROUND_NANOS);
    Uninterruptibles.sleepUninterruptibly(
        Duration.ofNanos(Math.max(nanos, PAUSE_TO_ROUND * round)));
    nanos = Math.min(LONGEST_NANOS, nanos + nanos / 4);
    roundStart = System.nanoTime();
  }
}
