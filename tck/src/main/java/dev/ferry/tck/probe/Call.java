package dev.ferry.tck.probe;

/** The kinds of driver call that a {@link Probe} counts. */
public enum Call {
  /** Device or pinned memory is allocated. */
  ALLOCATE,
  /** Memory is freed. */
  FREE,
  /** A kernel is compiled. */
  COMPILE,
  /** A copy, fill, launch or host task is queued. */
  COMMAND,
  /** A marker is made. */
  RECORD,
  /** A queue is told to wait for a marker. */
  WAIT_FOR,
  /** The host waits for a marker. */
  AWAIT
}
