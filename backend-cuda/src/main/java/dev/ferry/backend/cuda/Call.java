package dev.ferry.backend.cuda;

import com.google.common.base.Throwables;

/** A raw native call. It declares {@code Throwable} only because method handles do. */
@FunctionalInterface
interface Call {
  /** Makes the call, and returns its status. */
  int run() throws Throwable;

  /** Throws what a raw call threw, which cannot be a checked exception. */
  static AssertionError rethrow(Throwable thrown) {
    Throwables.throwIfUnchecked(thrown);
    throw new AssertionError(thrown);
  }
}
