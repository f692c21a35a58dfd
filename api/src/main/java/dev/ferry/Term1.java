package dev.ferry;

import java.io.Serializable;

/**
 * The value of one item of a reduction over one extent. It is compiled as a {@link Body1} is, and
 * runs once for each item.
 *
 * @param <T> a box such as {@code Double}, or a record of primitives
 */
@FunctionalInterface
public interface Term1<T> extends Serializable {
  /** Returns the value of item {@code i}. */
  T at(long i);
}
