package dev.ferry.blas;

import dev.ferry.Stream;

/** A way to work out products. */
interface Multiplier {
  String name();

  /** Queues a product that has been checked, in which no extent is 0 and nor is alpha. */
  <T> void multiply(Stream stream, Product<T> product);
}
