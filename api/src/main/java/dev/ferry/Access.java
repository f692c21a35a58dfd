package dev.ferry;

/** What copies, fills, kernels and the host may do through a view (VIEW-6). */
public enum Access {
  /** Anything. */
  READ_WRITE,
  /** The view may be read but not written. */
  READ_ONLY,
  /** The view may be written but not read. */
  WRITE_ONLY
}
