package dev.ferry.cli.shell;

import java.time.Duration;

/** A time limit that started when it was made. */
public record Deadline(long startNanos, Duration limit) {
  /** Returns the deadline that is {@code limit} from now. */
  public static Deadline after(Duration limit) {
    return new Deadline(System.nanoTime(), limit);
  }

  /** Returns the time since the start. */
  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }

  /** Returns the time left, which is negative once the deadline has passed. */
  public Duration remaining() {
    return limit.minus(elapsed());
  }
}
