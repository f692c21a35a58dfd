package dev.ferry.tck.rig;

import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import java.time.Duration;
import java.util.Optional;

/** A timed marker from when the driver was opened, so that a long interval costs no long test. */
public final class Epoch implements AutoCloseable {
  private final CommandQueue queue;
  private final Reading start;

  private Epoch(CommandQueue queue, Reading start) {
    this.queue = queue;
    this.start = start;
  }

  /** Returns nothing if {@code driver} has no clock. */
  static Optional<Epoch> of(Driver driver) {
    CommandQueue queue = driver.newQueue("epoch", Priority.NORMAL);
    Optional<Epoch> epoch = Reading.take(queue).map(start -> new Epoch(queue, start));
    if (epoch.isEmpty()) {
      queue.close();
    }
    return epoch;
  }

  /** Returns how long ago the marker was reached, at least. */
  public Duration age() {
    return Duration.ofNanos(System.nanoTime() - start.notAfter());
  }

  /** Checks the time from the old marker to a new one, on a queue that was idle in between. */
  public void assertTimedRightly() {
    try (Reading now = Reading.take(queue).orElseThrow()) {
      now.assertTimeSince(start);
    }
  }

  @Override
  public void close() {
    start.close();
    queue.close();
  }
}
