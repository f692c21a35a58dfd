package dev.ferry;

import org.jspecify.annotations.Nullable;

/**
 * The backend or device that was asked for cannot be used ({@link dev.ferry.spec.Rules#SELECT_2
 * SELECT-2}).
 */
public final class BackendUnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** {@code message} says why, and what to do, in one line. */
  public BackendUnavailableException(String message) {
    super(message);
  }

  /** {@code message} says why, and what to do, in one line. */
  public BackendUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
