package dev.ferry.runtime.order;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ferry.spi.Marker;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * A driver's marker, and how much of its timeline it stands for. The marker is closed as soon as it
 * is done and nobody is using it; the fence lives on as a plain object, so events need no closing.
 */
public final class Fence {
  /** Which clock, if any, says when the fence was reached. */
  enum Timing {
    NONE,
    DEVICE,
    HOST
  }

  private final Fences list;
  private final Marker marker;
  private final Timing timing;
  private final Verdict verdict;
  private final long commands;
  private final AtomicInteger users = new AtomicInteger(1);
  private final CompletableFuture<Void> settled = new CompletableFuture<>();
  private volatile long operations;
  private volatile boolean reached;
  private long nanos;
  private @Nullable CountDownLatch latch;

  Fence(
      Fences list, Marker marker, Timing timing, Verdict verdict, long operations, long commands) {
    this.list = list;
    this.marker = marker;
    this.timing = timing;
    this.verdict = verdict;
    this.operations = operations;
    this.commands = commands;
  }

  /** Returns whether the work before this fence has finished, or throws if the device failed. */
  public boolean isDone() {
    Failure failure = list.failure();
    failure.check();
    if (!reached && retain()) {
      try {
        if (marker.isDone()) {
          list.failure().inspect(verdict);
          list.retireThrough(this);
        }
      } catch (RuntimeException | Error e) {
        throw failure.report(e);
      } finally {
        release();
      }
    }
    failure.check();
    return reached;
  }

  /** Waits for the work before this fence, uninterruptibly, or throws if the device failed. */
  public void await() {
    if (!reached) {
      WaitEvent event = FlightRecorder.isInitialized() ? WaitEvent.start() : null;
      // A native wait would hold a virtual thread's carrier.
      if (!Thread.currentThread().isVirtual()) {
        awaitMarker();
      } else if (!isDone()) {
        Uninterruptibles.awaitUninterruptibly(latch());
      }
      if (event != null) {
        event.finish(list.streamName());
      }
    }
    list.failure().check();
  }

  /** Waits as {@link #await()} does, but only so long, and returns whether the work finished. */
  public boolean await(long timeoutNanos) throws InterruptedException {
    if (timeoutNanos > 0 && !isDone()) {
      boolean _ = latch().await(timeoutNanos, TimeUnit.NANOSECONDS);
    }
    return isDone();
  }

  /** On a pool's thread, waiting for the future itself would run the user's other tasks. */
  private CountDownLatch latch() {
    CompletableFuture<Void> future = whenSettled();
    synchronized (this) {
      if (latch == null) {
        latch = new CountDownLatch(1);
        var _ = future.thenRun(latch::countDown);
      }
      return latch;
    }
  }

  void awaitMarker() {
    list.failure().check();
    if (retain()) {
      try {
        marker.await();
        list.failure().inspect(verdict);
        list.retireThrough(this);
      } catch (RuntimeException | Error e) {
        throw list.failure().report(e);
      } finally {
        release();
      }
    }
  }

  /** Returns a future that completes, always normally, once this is done or the device failed. */
  public CompletableFuture<Void> whenSettled() {
    list.watch(this);
    return settled;
  }

  /** Returns when a timed fence that is done was reached, on a scale that the device's share. */
  public long nanos() {
    return nanos;
  }

  Marker marker() {
    return marker;
  }

  Timing timing() {
    return timing;
  }

  long operations() {
    return operations;
  }

  long commands() {
    return commands;
  }

  boolean isOf(Fences fences) {
    return list == fences;
  }

  long timelineId() {
    return list.timelineId();
  }

  Verdict verdict() {
    return verdict;
  }

  boolean isReached() {
    return reached;
  }

  void extendTo(long operations) {
    this.operations = operations;
  }

  void reach(long nanos) {
    this.nanos = nanos;
    reached = true;
  }

  void settle() {
    settled.complete(null);
  }

  /** Keeps the marker open until {@link #release}, unless it is closed already. */
  boolean retain() {
    return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  void release() {
    if (users.decrementAndGet() == 0) {
      list.closeMarker(marker);
    }
  }
}
