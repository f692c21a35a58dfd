package dev.ferry;

import java.io.Serializable;

/**
 * The code of one item of a {@code forEach} over two extents. Ferry compiles it, and never calls it
 * ({@link dev.ferry.spec.Rules#LAMBDA_1 LAMBDA-1}). It is serializable because that is how Java
 * tells where a lambda's code is; what it captures need not be.
 */
@FunctionalInterface
public interface Body2 extends Serializable {
  /** Does the work of item {@code (i, j)}. */
  void run(long i, long j);
}
