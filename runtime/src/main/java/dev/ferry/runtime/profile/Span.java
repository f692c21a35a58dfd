package dev.ferry.runtime.profile;

import dev.ferry.Profile.Activity;

/** One finished operation, with its times on the scale of {@link System#nanoTime}. */
record Span(Subject subject, long startNanos, long endNanos) {
  /** What an operation did, and on which stream. */
  record Subject(long streamId, String stream, Activity activity, String name, long bytes) {}

  long nanos() {
    return Math.max(0, endNanos - startNanos);
  }
}
