package dev.ferry.backend.opencl;

import dev.ferry.spi.Marker;

/** A position in a queue's log. The last command's event serves for it, so it owns nothing. */
sealed class OpenClMarker implements Marker permits OpenClTimedMarker {
  private final CommandLog log;
  private final long position;

  /** A marker behind all the commands that {@code log} has now. */
  OpenClMarker(CommandLog log) {
    this.log = log;
    position = log.end();
  }

  final CommandLog log() {
    return log;
  }

  final long position() {
    return position;
  }

  /** Does as {@link CommandLog#needsWait} says. */
  final boolean needsWait() {
    return log.needsWait(position);
  }

  /** Returns an event to wait for and then give back to the log, or 0 if there is no need. */
  final long retainEvent() {
    return log.retainEvent(position);
  }

  @Override
  public final boolean isDone() {
    return log.isDone(position);
  }

  @Override
  public final void await() {
    log.await(position);
  }

  @Override
  public void close() {}
}
