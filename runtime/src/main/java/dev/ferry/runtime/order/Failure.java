package dev.ferry.runtime.order;

import dev.ferry.Device;
import dev.ferry.DeviceException;
import dev.ferry.DeviceOutOfMemoryException;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The first failure that a device's driver reported, which ends the device (ERROR-2). */
public final class Failure {
  private final String device;
  private volatile @Nullable Device owner;
  private volatile @Nullable DeviceException first;
  private volatile boolean isUnknownToDriver;

  /** Starts with no failure, for the device that messages call {@code device}. */
  public Failure(String device) {
    this.device = device;
  }

  /** Has later exceptions name {@code owner} as the device that failed. */
  public void belongTo(Device owner) {
    this.owner = owner;
  }

  /** Returns the first failure, if there has been one. */
  public Optional<DeviceException> first() {
    return Optional.ofNullable(first);
  }

  /** Returns whether the device has failed. */
  public boolean hasHappened() {
    return first != null;
  }

  /** Throws if the device has failed. */
  public void check() {
    DeviceException cause = first;
    if (cause != null) {
      throw consequence(cause);
    }
  }

  /** Notes what a driver threw, and returns the exception for the caller to throw. */
  public synchronized DeviceException report(Throwable thrown) {
    DeviceException cause = first;
    if (cause == null) {
      // A driver may wrap what a lambda's task threw, whose own cause must stay first (LAMBDA-4).
      Throwable own =
          thrown instanceof DeviceException && thrown.getCause() instanceof DeviceException inner
              ? inner
              : thrown;
      cause = own instanceof DeviceException e ? e : new DeviceException(own.toString(), own);
      first = cause;
    }
    return consequence(cause);
  }

  /** Throws what fails a verdict, for the caller to report. */
  void inspect(Verdict verdict) {
    try {
      verdict.check();
    } catch (RuntimeException | Error e) {
      isUnknownToDriver = true;
      throw e;
    }
  }

  /** Returns whether an inspection failed, so that the driver still runs what was queued. */
  boolean isUnknownToDriver() {
    return isUnknownToDriver;
  }

  /** Makes a driver call that may run out of memory without harm. */
  public <R> R call(Supplier<R> driverCall) {
    check();
    try {
      return driverCall.get();
    } catch (DeviceOutOfMemoryException e) {
      throw e;
    } catch (RuntimeException | Error e) {
      throw report(e);
    }
  }

  /** Closes a driver's object. If that fails so does the device, but closing goes on. */
  public void release(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception | Error e) {
      DeviceException reported = report(e);
      System.getLogger("dev.ferry").log(Level.DEBUG, reported.getMessage(), e);
    }
  }

  /** Runs a step whose only possible exception is this failure, which is kept for later calls. */
  public void tolerate(Runnable step) {
    try {
      step.run();
    } catch (DeviceException e) {
      if (!hasHappened()) {
        throw e;
      }
    }
  }

  private DeviceException consequence(DeviceException cause) {
    return new DeviceException(
        "Device " + device + " has failed: " + cause.getMessage(), cause, owner);
  }
}
