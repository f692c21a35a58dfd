package dev.ferry;

import org.jspecify.annotations.Nullable;

/** Device or pinned memory ran out, or reached its limit. The device stays usable (MEM-2). */
public final class DeviceOutOfMemoryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** A shortage that {@code message} describes. */
  public DeviceOutOfMemoryException(String message) {
    super(message);
  }

  /** A shortage that {@code message} describes and {@code cause} reported. */
  public DeviceOutOfMemoryException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
