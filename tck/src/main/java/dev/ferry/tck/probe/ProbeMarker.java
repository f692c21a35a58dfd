package dev.ferry.tck.probe;

import static java.util.Objects.requireNonNull;

import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Marker;
import dev.ferry.spi.TimedMarker;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A marker that may exist before the real driver has been told of it. */
final class ProbeMarker extends Handle implements TimedMarker {
  private final ProbeQueue queue;
  private final long commands;
  private final AtomicInteger polls = new AtomicInteger();
  private volatile @Nullable Marker real;
  private volatile @Nullable RuntimeException failure;
  private volatile boolean isIssued;

  ProbeMarker(ProbeQueue queue) {
    super(queue.watch, Call.CLOSE_MARKER);
    this.queue = queue;
    commands = queue.progress().given();
  }

  @Override
  Probe probe() {
    return queue.probe();
  }

  ProbeQueue queue() {
    return queue;
  }

  /** Returns whether the real driver has been given everything before this marker. */
  boolean isIssued() {
    return isIssued;
  }

  void issue(@Nullable Marker real, @Nullable RuntimeException failure) {
    this.real = real;
    this.failure = failure;
    isIssued = true;
  }

  /** Has {@code waiter} wait for the real marker, unless that was done and closed meanwhile. */
  void holdBack(CommandQueue waiter) {
    Marker marker = real;
    if (marker != null) {
      waiter.waitFor(marker);
    }
  }

  @Override
  public boolean isDone() {
    enter(Call.IS_DONE);
    if (!isIssued) {
      probe().backlog().poll(this, polls.incrementAndGet());
    }
    boolean done = isIssued && probe().ask(() -> realOrFailure().isDone());
    if (done) {
      queue.progress().finishThrough(commands);
    }
    return done;
  }

  @Override
  public void await() {
    watch.require(!Thread.currentThread().isVirtual(), () -> "it waited on a virtual thread");
    enter(Call.AWAIT);
    if (!isIssued) {
      probe().backlog().demand(this);
    }
    probe()
        .ask(
            () -> {
              realOrFailure().await();
              return true;
            });
    queue.progress().finishThrough(commands);
  }

  @Override
  public long nanosSince(TimedMarker other) {
    ProbeMarker earlier = (ProbeMarker) other;
    earlier.checkOpen();
    enter(Call.NANOS_SINCE);
    return probe()
        .ask(
            () ->
                ((TimedMarker) realOrFailure()).nanosSince((TimedMarker) earlier.realOrFailure()));
  }

  private Marker realOrFailure() {
    RuntimeException known = failure;
    if (known != null) {
      throw known;
    }
    return requireNonNull(real);
  }

  @Override
  void dispose() {
    if (!queue.progress().hasFinished(commands)) {
      watch.require(probe().hasFailed(), () -> "it closed " + this + " that was not done");
      probe().backlog().demand(this);
    }
    Marker marker = real;
    probe().backlog().exclusively(() -> real = null);
    if (marker != null) {
      try (marker) {
        if (watch.hasFaulted() && !queue.isClosed()) {
          // The real driver knows of no failure, so it may count on the marker being done.
          marker.await();
        }
      }
    }
  }

  @Override
  public String toString() {
    return "a marker of " + queue;
  }
}
