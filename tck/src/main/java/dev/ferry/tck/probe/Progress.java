package dev.ferry.tck.probe;

import java.util.concurrent.atomic.AtomicLong;

/** How many commands a queue was given, and how many Ferry can know to have finished. */
final class Progress {
  private final AtomicLong given = new AtomicLong();
  private final AtomicLong finished = new AtomicLong();

  long add() {
    return given.incrementAndGet();
  }

  long given() {
    return given.get();
  }

  void finishThrough(long command) {
    finished.accumulateAndGet(command, Math::max);
  }

  boolean hasFinished(long command) {
    return finished.get() >= command;
  }
}
