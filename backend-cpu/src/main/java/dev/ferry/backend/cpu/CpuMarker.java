package dev.ferry.backend.cpu;

import dev.ferry.DeviceException;
import dev.ferry.spi.TimedMarker;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** A point in a queue, with the time at which the queue reached it and the failure, if any. */
final class CpuMarker implements TimedMarker {
  /** Short work ends sooner than a parked thread would wake. */
  private static final long SPIN_NANOS = 20_000;

  private final CompletableFuture<@Nullable Throwable> reached = new CompletableFuture<>();
  private long nanoTime;

  void reach(@Nullable Throwable failure) {
    nanoTime = System.nanoTime();
    reached.complete(failure);
  }

  boolean isReached() {
    return reached.isDone();
  }

  /** Runs {@code action}, which does not throw, on the thread that reaches this marker, or now. */
  void whenReached(Runnable action) {
    var _ = reached.thenRun(action);
  }

  /** Waits, and returns the failure of an earlier command. */
  @Nullable Throwable awaitReached() {
    long start = System.nanoTime();
    while (!isReached() && System.nanoTime() - start < SPIN_NANOS) {
      Thread.onSpinWait();
    }
    if (!isReached()) {
      // On a pool's thread, joining the future would run the user's other tasks in mid-operation.
      Semaphore wakeUp = new Semaphore(0);
      whenReached(wakeUp::release);
      wakeUp.acquireUninterruptibly();
    }
    return reached.join();
  }

  @Override
  public boolean isDone() {
    boolean done = isReached();
    if (done) {
      check(reached.join());
    }
    return done;
  }

  @Override
  public void await() {
    check(isReached() ? reached.join() : awaitReached());
  }

  @Override
  public long nanosSince(TimedMarker other) {
    return nanoTime - ((CpuMarker) other).nanoTime;
  }

  @Override
  public void close() {}

  private static void check(@Nullable Throwable failure) {
    if (failure != null) {
      throw failure instanceof DeviceException explained
          ? explained
          : new DeviceException("Work on the cpu device threw " + failure, failure);
    }
  }
}
