package dev.ferry;

import java.io.Serializable;

/**
 * Joins the values of two neighbouring runs of items. It is compiled as a {@link Body1} is, and may
 * read arrays but not write them. The order of the joins is fixed ({@link
 * dev.ferry.spec.Rules#LAMBDA_5 LAMBDA-5}), so it need be neither commutative nor exactly
 * associative.
 *
 * @param <T> a box such as {@code Double}, or a record of primitives
 */
@FunctionalInterface
public interface Combiner<T> extends Serializable {
  /** Returns the value of the items of {@code left} followed by those of {@code right}. */
  T combine(T left, T right);
}
