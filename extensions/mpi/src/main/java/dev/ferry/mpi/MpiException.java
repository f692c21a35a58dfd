package dev.ferry.mpi;

import java.io.Serial;

/** Ranks disagree about a message or a collective, or cannot reach each other. */
public final class MpiException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  MpiException(String message) {
    super(message);
  }

  MpiException(String message, Throwable cause) {
    super(message, cause);
  }
}
