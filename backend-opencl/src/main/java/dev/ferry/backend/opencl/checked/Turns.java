package dev.ferry.backend.opencl.checked;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Whether threads take turns to call a driver: {@code try (var _ = turns.take()) {...}}. */
public enum Turns implements AutoCloseable {
  /** Any threads at once, as the specification promises. */
  CONCURRENT,
  /** One thread of the process at a time. */
  SERIAL;

  private static final Lock TURN = new ReentrantLock();

  /** Waits for this thread's turn, which lasts until {@link #close}. */
  @SuppressWarnings("LockNotBeforeTry")
  public Turns take() {
    if (this == SERIAL) {
      TURN.lock();
    }
    return this;
  }

  /** Returns a lock that may be held around calls, or taken during a turn, without deadlock. */
  public Lock newLock() {
    return this == SERIAL ? TURN : new ReentrantLock();
  }

  @Override
  public void close() {
    if (this == SERIAL) {
      TURN.unlock();
    }
  }
}
