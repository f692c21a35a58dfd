package dev.ferry.compiler.ir;

import org.jspecify.annotations.Nullable;

/** One place at which an item can fail, and the exception that Java would throw there. */
public interface Fault {
  /** The most values that a fault carries. */
  int MAX_VALUES = 8;

  /** Returns whether it is reported at the call if it is certain, as a bad index or a null is. */
  boolean isBadArgument();

  /**
   * Returns the exception, with the kernel's lines as its stack trace.
   *
   * @param values the words of the fault's values, in order; any further ones are ignored
   * @param captured what the launch read from its lambdas, for the names and text in the message
   */
  Throwable exception(long[] values, @Nullable Object[] captured);
}
