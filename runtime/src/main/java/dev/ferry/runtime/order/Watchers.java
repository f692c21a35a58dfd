package dev.ferry.runtime.order;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads that see fences finish when no caller waits in the driver. A few wait for one stream
 * each, which is the quickest way. One more asks about all the other streams in turn, so the number
 * of threads is fixed and no stream's news waits for another's work.
 */
final class Watchers {
  private static final int MAX_WAITERS = 8;

  private static final List<Fences> UNATTENDED = new ArrayList<>();
  private static final AtomicInteger WAITERS = new AtomicInteger();

  /** Whether the thread that asks is running. {@link #UNATTENDED} guards it. */
  private static boolean asking;

  private Watchers() {}

  /** Attends to {@code fences} until it has nothing left to watch. */
  static void add(Fences fences) {
    if (tryWaiter(fences)) {
      return;
    }
    synchronized (UNATTENDED) {
      if (!asking) {
        Background.THREADS.execute(Watchers::askInTurn);
        asking = true;
      }
      UNATTENDED.add(fences);
    }
  }

  private static boolean tryWaiter(Fences fences) {
    if (WAITERS.getAndUpdate(count -> Math.min(count + 1, MAX_WAITERS)) == MAX_WAITERS) {
      return false;
    }
    try {
      Background.THREADS.execute(
          () -> {
            try {
              fences.awaitWatched();
            } finally {
              WAITERS.decrementAndGet();
            }
          });
      return true;
    } catch (OutOfMemoryError noMoreThreads) {
      WAITERS.decrementAndGet();
      return false;
    }
  }

  private static void askInTurn() {
    List<Fences> watched = new ArrayList<>();
    Backoff backoff = new Backoff();
    while (true) {
      synchronized (UNATTENDED) {
        if (watched.addAll(UNATTENDED)) {
          UNATTENDED.clear();
          backoff = new Backoff();
        } else if (watched.isEmpty()) {
          asking = false;
          return;
        }
      }
      watched.removeIf(fences -> !fences.pollWatched() || tryWaiter(fences));
      backoff.pause();
    }
  }
}
