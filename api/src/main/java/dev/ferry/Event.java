package dev.ferry;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * A point in a stream's work. It needs no closing, and outlives its stream and device. Every method
 * reports a {@link DeviceException} once the device has failed.
 */
public interface Event {
  /** Returns whether the work before this event has finished, without waiting. */
  boolean isDone();

  /**
   * Waits until this event is done. An interrupt is kept for later ({@link
   * dev.ferry.spec.Rules#ORDER_8 ORDER-8}).
   */
  void await();

  /**
   * Waits until this event is done, and returns false if {@code timeout} passes first.
   *
   * @throws InterruptedException if the thread is interrupted before or during the wait
   */
  boolean await(Duration timeout) throws InterruptedException;

  /**
   * Returns a new future that completes with this event. Its callbacks may call Ferry. It does not
   * wait.
   */
  CompletableFuture<Void> toFuture();

  /**
   * Waits for both events and returns the time between them, by the device's clock where there is
   * one, else the host's. It is negative if this event finished first.
   *
   * @throws IllegalArgumentException if {@code earlier} is another device's
   */
  Duration elapsedSince(Event earlier);
}
