package dev.ferry;

import java.io.Serializable;

/**
 * The code of one item of a {@code forEach} over three extents. Ferry compiles it, and never calls
 * it ({@link dev.ferry.spec.Rules#LAMBDA_1 LAMBDA-1}). It is serializable because that is how Java
 * tells where a lambda's code is; what it captures need not be.
 */
@FunctionalInterface
public interface Body3 extends Serializable {
  /** Does the work of item {@code (i, j, k)}. */
  void run(long i, long j, long k);
}
