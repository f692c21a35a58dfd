package dev.ferry.runtime.order;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ferry.spi.TimedMarker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Puts a device's timed fences on one scale, so that their markers can close at once. Drivers give
 * only differences, CUDA's as a {@code float}, so the anchor that they are taken from is kept near.
 */
final class Clock {
  private static final long ANCHOR_RANGE_NANOS = 1_000_000_000;

  private final AtomicInteger openMarkers = new AtomicInteger();
  private @Nullable Fence anchor;
  private long anchorNanos;

  /** Returns when a fence that is done, and whose marker is still open, was reached. */
  long read(Fence fence) {
    return switch (fence.timing()) {
      case NONE -> 0;
      case HOST -> System.nanoTime();
      case DEVICE -> readDevice(fence);
    };
  }

  private synchronized long readDevice(Fence fence) {
    Fence old = anchor;
    long nanos =
        old == null
            ? System.nanoTime()
            : anchorNanos + ((TimedMarker) fence.marker()).nanosSince((TimedMarker) old.marker());
    if ((old == null || nanos - anchorNanos > ANCHOR_RANGE_NANOS) && fence.retain()) {
      dropAnchor();
      anchor = fence;
      anchorNanos = nanos;
    }
    return nanos;
  }

  private synchronized void dropAnchor() {
    if (anchor != null) {
      anchor.release();
      anchor = null;
    }
  }

  void markerOpened() {
    openMarkers.incrementAndGet();
  }

  void markerClosed() {
    openMarkers.decrementAndGet();
  }

  /** Returns once every marker is closed: other threads may still be leaving a wait on one. */
  void close() {
    dropAnchor();
    while (openMarkers.get() > 0) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofNanos(100_000));
    }
  }
}
