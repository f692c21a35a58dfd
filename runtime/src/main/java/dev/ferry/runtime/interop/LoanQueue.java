package dev.ferry.runtime.interop;

import dev.ferry.Priority;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.order.Background;
import dev.ferry.runtime.order.Failure;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Marker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * The native stream of one loan. It is none of the device's timelines, because Ferry cannot know
 * when the borrower uses it, and because it may outlive the device.
 */
final class LoanQueue {
  private final Failure failure;
  private final CommandQueue queue;
  private final CompletableFuture<Void> hold;

  /** The device is alive, and cannot close meanwhile. */
  LoanQueue(DeviceState device) {
    failure = device.failure();
    queue = failure.call(() -> device.driver().newQueue("loan", Priority.NORMAL));
    hold = device.holdDriver();
  }

  List<Object> nativeHandles() {
    return queue.nativeHandles();
  }

  /** Runs {@code action}, which does not throw, set up for native calls. */
  void interop(Runnable action) {
    try {
      Background.onPlatformThread(() -> queue.interop(action));
    } catch (RuntimeException | Error e) {
      throw failure.report(
          e instanceof CompletionException && e.getCause() != null ? e.getCause() : e);
    }
  }

  /** Waits for the borrower's work, and releases the queue. A failure is the device's. */
  void close() {
    failure.release(this::drain);
    failure.release(queue);
    hold.complete(null);
  }

  private void drain() {
    // What is on the native queue becomes the driver's own commands at the end of an action.
    interop(() -> {});
    try (Marker end = queue.record()) {
      end.await();
    }
  }
}
