package dev.ferry.compiler.front;

import java.io.Serial;

/** Says that a lambda is outside the subset, where, and what to write instead (LAMBDA-3). */
final class Refusal extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  Refusal(String message) {
    super(message, null, false, false);
  }
}
