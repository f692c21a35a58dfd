package dev.ferry;

import java.io.Serializable;

/**
 * The value of one item of a reduction over two extents. It is compiled as a {@link Body2} is, and
 * runs once for each item.
 *
 * @param <T> a box such as {@code Double}, or a record of primitives
 */
@FunctionalInterface
public interface Term2<T> extends Serializable {
  /** Returns the value of item {@code (i, j)}. */
  T at(long i, long j);
}
