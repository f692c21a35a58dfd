package dev.ferry;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Device or pinned memory ran out, or reached its limit. The device stays usable ({@link
 * dev.ferry.spec.Rules#MEM_2 MEM-2}). No method waits.
 *
 * <p>The figures are present when an array was refused, and are those of its kind of memory. They
 * are empty when a driver had no room for something whose size only it knows, such as a kernel.
 */
public final class DeviceOutOfMemoryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final @Nullable Long requestedBytes;
  private final @Nullable Long usedBytes;
  private final @Nullable Long limitBytes;

  /** A shortage that {@code message} describes. */
  public DeviceOutOfMemoryException(String message) {
    super(message);
    requestedBytes = null;
    usedBytes = null;
    limitBytes = null;
  }

  /** A shortage that {@code message} describes and {@code cause} reported. */
  public DeviceOutOfMemoryException(String message, @Nullable Throwable cause) {
    super(message, cause);
    requestedBytes = null;
    usedBytes = null;
    limitBytes = null;
  }

  /** The refusal of an array, with its figures. */
  public DeviceOutOfMemoryException(
      String message,
      @Nullable Throwable cause,
      long requestedBytes,
      long usedBytes,
      long limitBytes) {
    super(message, cause);
    this.requestedBytes = requestedBytes;
    this.usedBytes = usedBytes;
    this.limitBytes = limitBytes;
  }

  /** Returns the size of the array that was refused. */
  public OptionalLong requestedBytes() {
    return figure(requestedBytes);
  }

  /** Returns the sum of the open arrays' sizes at that moment. */
  public OptionalLong usedBytes() {
    return figure(usedBytes);
  }

  /**
   * Returns the bound on that sum: the limit that was set, or the device's size if that is less. It
   * is {@code Long.MAX_VALUE} for pinned memory with no limit. A driver may run out below it.
   */
  public OptionalLong limitBytes() {
    return figure(limitBytes);
  }

  private static OptionalLong figure(@Nullable Long bytes) {
    return bytes == null ? OptionalLong.empty() : OptionalLong.of(bytes);
  }
}
