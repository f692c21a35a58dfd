package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.Events;
import dev.ferry.spi.TimedMarker;

/** A marker that keeps the last command's event, for the time on it. */
final class OpenClTimedMarker extends OpenClMarker implements TimedMarker {
  private final Events events;
  private final long event;

  /** Marks the last command of {@code log}, which nobody has asked about yet. */
  OpenClTimedMarker(CommandLog log) {
    super(log);
    events = log.events();
    event = retainEvent();
  }

  @Override
  public long nanosSince(TimedMarker other) {
    return events.endNanos(event) - events.endNanos(((OpenClTimedMarker) other).event);
  }

  @Override
  public void close() {
    log().release(event);
  }
}
