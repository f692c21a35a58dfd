package dev.ferry;

import org.jspecify.annotations.Nullable;

/** The driver reported a failure. The device can only be closed afterwards (ERROR-2). */
public final class DeviceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** A failure that {@code message} describes. */
  public DeviceException(String message) {
    super(message);
  }

  /** A failure that {@code message} describes and {@code cause} led to. */
  public DeviceException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
