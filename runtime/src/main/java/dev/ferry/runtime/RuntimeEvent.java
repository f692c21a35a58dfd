package dev.ferry.runtime;

import static java.util.Objects.requireNonNull;

import dev.ferry.Event;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.order.Fence;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** An event, as applications see it: a timed fence. */
record RuntimeEvent(DeviceState device, Fence fence) implements Event {
  static RuntimeEvent of(Event event) {
    if (requireNonNull(event, "event") instanceof RuntimeEvent own) {
      return own;
    }
    throw new IllegalArgumentException(
        "The event is a " + event.getClass().getName() + ", which Ferry did not make");
  }

  @Override
  public boolean isDone() {
    return fence.isDone();
  }

  @Override
  public void await() {
    Callbacks.checkOutside();
    fence.await();
  }

  @Override
  public boolean await(Duration timeout) throws InterruptedException {
    long nanos = TimeUnit.NANOSECONDS.convert(requireNonNull(timeout, "timeout"));
    Callbacks.checkOutside();
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return fence.await(nanos);
  }

  @Override
  public CompletableFuture<Void> toFuture() {
    // A new thread each time, so that no callback can hold up Ferry or another callback (ORDER-8).
    return fence.whenSettled().thenRunAsync(device.failure()::check, Thread::startVirtualThread);
  }

  @Override
  public Duration elapsedSince(Event earlier) {
    RuntimeEvent start = of(earlier);
    if (start.device != device) {
      throw new IllegalArgumentException(
          "Events of two devices, %s and %s, share no clock"
              .formatted(start.device.info(), device.info()));
    }
    start.await();
    await();
    return Duration.ofNanos(fence.nanos() - start.fence.nanos());
  }

  @Override
  public String toString() {
    return "an event of " + device.info();
  }
}
