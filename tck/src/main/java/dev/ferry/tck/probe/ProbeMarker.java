package dev.ferry.tck.probe;

import static java.util.Objects.requireNonNull;

import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Marker;
import dev.ferry.spi.TimedMarker;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A marker that may exist before the real driver has been told of it. */
final class ProbeMarker implements TimedMarker {
  private final Probe probe;
  private final ProbeQueue queue;
  private final AtomicInteger polls = new AtomicInteger();
  private volatile @Nullable Marker real;
  private volatile @Nullable RuntimeException failure;
  private volatile boolean isIssued;

  ProbeMarker(Probe probe, ProbeQueue queue) {
    this.probe = probe;
    this.queue = queue;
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
    probe.ledger().checkOpen(this);
    if (!isIssued) {
      probe.backlog().poll(this, polls.incrementAndGet());
    }
    return isIssued && realOrFailure().isDone();
  }

  @Override
  public void await() {
    probe.ledger().checkOpen(this);
    probe.ledger().count(Call.AWAIT);
    if (!isIssued) {
      probe.backlog().demand(this);
    }
    realOrFailure().await();
  }

  @Override
  public long nanosSince(TimedMarker other) {
    probe.ledger().checkOpen(this);
    probe.ledger().checkOpen(other);
    return ((TimedMarker) realOrFailure())
        .nanosSince((TimedMarker) ((ProbeMarker) other).realOrFailure());
  }

  private Marker realOrFailure() {
    RuntimeException known = failure;
    if (known != null) {
      throw known;
    }
    return requireNonNull(real);
  }

  @Override
  public void close() {
    probe.ledger().closed(this);
    if (probe.hasFaked()) {
      // The real driver knows of no failure, so it may count on the marker being done.
      probe.backlog().demand(this);
      requireNonNull(real).await();
    }
    probe.ledger().require(isIssued, () -> "it closed a marker that was not done");
    Marker marker = real;
    probe.backlog().exclusively(() -> real = null);
    if (marker != null) {
      marker.close();
    }
  }

  @Override
  public String toString() {
    return "a marker of " + queue;
  }
}
