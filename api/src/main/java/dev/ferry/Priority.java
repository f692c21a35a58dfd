package dev.ferry;

/** A scheduling hint for a stream. It never changes a result, and a backend may ignore it. */
public enum Priority {
  /** Yields to other streams. */
  LOW,
  /** The default. */
  NORMAL,
  /** Goes before other streams. */
  HIGH
}
