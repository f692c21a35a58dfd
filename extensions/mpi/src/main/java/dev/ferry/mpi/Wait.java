package dev.ferry.mpi;

import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One wait for other ranks: it paces the polling, says when it is long, and ends at the limit. */
final class Wait {
  private static final long SPIN_NANOS = 20_000;

  /** Ranks that outnumber the cores must let each other run. */
  private static final long YIELD_NANOS = 5_000_000;

  private static final long NAP_NANOS = 50_000;
  private static final long DOZE_NANOS = 1_000_000;
  private static final long LONG_NANOS = TimeUnit.SECONDS.toNanos(30);

  /**
   * On a core that others keep busy, a yield costs a whole time slice, whereas a sleeper is woken
   * promptly. So after a slow yield, waits sleep for a while instead.
   */
  private static final long SLOW_YIELD_NANOS = 1_000_000;

  private static final long CROWDED_NANOS = 50_000_000;
  private static volatile long crowdedAt = System.nanoTime() - CROWDED_NANOS;

  private final long start = System.nanoTime();
  private final long timeoutNanos;
  private final String waiter;
  private final Supplier<String> purpose;
  private final Consumer<MpiException> abort;
  private long nextReport;

  Wait(Settings settings, String waiter, Supplier<String> purpose, Consumer<MpiException> abort) {
    this.waiter = waiter;
    this.purpose = purpose;
    this.abort = abort;
    timeoutNanos = settings.timeoutNanos();
    nextReport = Math.min(LONG_NANOS, timeoutNanos / 2);
  }

  /** Pauses between two polls, for longer as the wait goes on. */
  @SuppressWarnings("ThreadPriorityCheck") // MPI gives nothing to block on.
  void pause() {
    long waited = check();
    if (waited < SPIN_NANOS) {
      Thread.onSpinWait();
    } else if (waited < YIELD_NANOS && start + waited - crowdedAt > CROWDED_NANOS) {
      Thread.yield();
      noteYield(start + waited, System.nanoTime());
    } else {
      sleep(NAP_NANOS);
    }
  }

  /** Pauses between two looks at something that needs no polling to get on. */
  void doze() {
    check();
    sleep(DOZE_NANOS);
  }

  private static void noteYield(long from, long to) {
    if (to - from > SLOW_YIELD_NANOS) {
      crowdedAt = to;
    }
  }

  private static void sleep(long nanos) {
    boolean wasInterrupted = Thread.interrupted();
    LockSupport.parkNanos(nanos);
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private long check() {
    long waited = System.nanoTime() - start;
    if (waited >= nextReport) {
      System.getLogger("dev.ferry").log(System.Logger.Level.WARNING, describe(waited) + ".");
      nextReport = 4 * Math.max(waited, LONG_NANOS / 4);
    }
    if (waited >= timeoutNanos) {
      MpiException timeout =
          new MpiException(describe(waited) + ", which is more than " + Settings.TIMEOUT + ".");
      abort.accept(timeout);
      throw timeout;
    }
    return waited;
  }

  private String describe(long waited) {
    return String.format(
        Locale.ROOT, "%s has waited %.1f s %s", waiter, waited / 1e9, purpose.get());
  }
}
