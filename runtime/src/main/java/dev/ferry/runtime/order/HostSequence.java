package dev.ferry.runtime.order;

import java.util.concurrent.CompletableFuture;

/** One operation that a caller does on its own thread, outside any stream. */
public final class HostSequence extends Sequence {
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  /** Registers {@code claim} as this sequence's operation. */
  public void register(Claim claim) {
    claim.register(this, 1);
  }

  /** Lets later operations go on. */
  public void finish() {
    completeThrough(1);
    done.complete(null);
  }

  @Override
  boolean hasEnded() {
    return true;
  }

  @Override
  boolean isDone(long operation) {
    return done.isDone();
  }

  @Override
  void nudge() {}

  @Override
  void await(long operation) {
    done.join();
  }
}
