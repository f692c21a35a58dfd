package dev.ferry;

/**
 * What copies, fills, kernels and the host may do through a view ({@link
 * dev.ferry.spec.Rules#VIEW_6 VIEW-6}). It guards against mistakes only, because a view's {@code
 * owner()} may allow more than the view does.
 */
public enum Access {
  /** Anything. */
  READ_WRITE,
  /** The view may be read but not written. */
  READ_ONLY,
  /** The view may be written but not read. */
  WRITE_ONLY
}
