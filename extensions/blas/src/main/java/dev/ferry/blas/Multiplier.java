package dev.ferry.blas;

import dev.ferry.Stream;

/** A way to work out products that have been checked, and whose target is not empty. */
interface Multiplier {
  String name();

  /** Queues a product in which neither the depth nor alpha is zero. */
  <T> void multiply(Stream stream, Product<T> product);

  /** Queues {@code c = beta * c}, for a beta that is not zero. */
  <T> void scale(Stream stream, Product<T> product);
}
