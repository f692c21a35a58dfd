package dev.ferry;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A driver reported a failure, or a kernel threw. Its {@link #device()} can only be closed
 * afterwards ({@link dev.ferry.spec.Rules#ERROR_2 ERROR-2}). No method waits.
 */
public final class DeviceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient @Nullable Device device;

  /** A failure that {@code message} describes. */
  public DeviceException(String message) {
    super(message);
    device = null;
  }

  /** A failure that {@code message} describes and {@code cause} led to. */
  public DeviceException(String message, @Nullable Throwable cause) {
    this(message, cause, null);
  }

  /** A failure of {@code device}, which {@code message} describes and {@code cause} led to. */
  public DeviceException(String message, @Nullable Throwable cause, @Nullable Device device) {
    super(message, cause);
    this.device = device;
  }

  /**
   * Returns the device that failed. After a copy or fill of another device's array, or a wait for
   * its event, it may be that other device; the stream's own is then still usable. It is empty in a
   * driver's own report, such as this exception's cause, and after deserialization.
   */
  public Optional<Device> device() {
    return Optional.ofNullable(device);
  }
}
