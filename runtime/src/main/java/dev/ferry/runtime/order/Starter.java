package dev.ferry.runtime.order;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Starts a device's held commands when no later call does. It has a thread only while some are
 * held, and starts those that it finds in two rounds running.
 */
final class Starter {
  private static final Duration ROUND = Duration.ofNanos(400_000);

  private final List<Commands> arrivals = new ArrayList<>();
  private boolean running;

  /** Attends to {@code queue} until it holds nothing, unless there is no thread to be had. */
  synchronized boolean tryWatch(Commands queue) {
    if (!running) {
      try {
        Background.THREADS.execute(this::makeRounds);
      } catch (OutOfMemoryError noMoreThreads) {
        return false;
      }
      running = true;
    }
    return arrivals.add(queue);
  }

  private void makeRounds() {
    List<Commands> watched = new ArrayList<>();
    while (admitArrivals(watched)) {
      watched.removeIf(queue -> !queue.startIfOverdue());
      Uninterruptibles.sleepUninterruptibly(ROUND);
    }
  }

  private synchronized boolean admitArrivals(List<Commands> watched) {
    watched.addAll(arrivals);
    arrivals.clear();
    running = !watched.isEmpty();
    return running;
  }
}
