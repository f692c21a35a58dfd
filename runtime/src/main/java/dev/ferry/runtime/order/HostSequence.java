package dev.ferry.runtime.order;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CountDownLatch;

/** One operation that a caller does on its own thread, outside any stream. */
public final class HostSequence extends Sequence {
  // Not a future: on a pool's thread, joining one runs the user's other tasks in mid-operation.
  private final CountDownLatch done = new CountDownLatch(1);

  /** Registers {@code claim} as this sequence's operation. */
  public void register(Claim claim) {
    claim.register(this, 1);
  }

  /** Lets later operations go on. */
  public void finish() {
    completeThrough(1);
    done.countDown();
  }

  @Override
  boolean hasEnded() {
    return true;
  }

  @Override
  boolean isDone(long operation) {
    return done.getCount() == 0;
  }

  @Override
  void nudge(long operation) {}

  @Override
  void await(long operation) {
    Uninterruptibles.awaitUninterruptibly(done);
  }
}
