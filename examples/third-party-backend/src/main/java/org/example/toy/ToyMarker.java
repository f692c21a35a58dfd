package org.example.toy;

import dev.ferry.DeviceException;
import dev.ferry.spi.Marker;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** A point in a queue. Both questions throw if a command before it has failed. */
record ToyMarker(CompletableFuture<Void> reached) implements Marker {
  @Override
  public boolean isDone() {
    boolean done = reached.isDone();
    throwIfFailed();
    return done;
  }

  /** Not join(), which on a pool's thread runs the caller's other tasks in mid-operation. */
  @Override
  public void await() {
    Semaphore ended = new Semaphore(0);
    var _ = reached.whenComplete((_, _) -> ended.release());
    ended.acquireUninterruptibly();
    throwIfFailed();
  }

  /** A real driver releases its event here. */
  @Override
  public void close() {}

  private void throwIfFailed() {
    if (reached.isCompletedExceptionally()) {
      Throwable cause = reached.exceptionNow();
      throw new DeviceException("A command failed: " + cause, cause);
    }
  }
}
