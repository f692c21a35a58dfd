package dev.ferry.spi;

/** A marker that notes when the device reached it. */
public interface TimedMarker extends Marker {
  /**
   * Returns the time from {@code other} to this marker, which may be negative. Both are done.
   * {@code other} may come from any of the driver's queues, and stay open after that queue closes.
   */
  long nanosSince(TimedMarker other);
}
