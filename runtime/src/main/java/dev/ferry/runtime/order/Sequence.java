package dev.ferry.runtime.order;

import java.util.concurrent.atomic.AtomicLong;

/** Operations, numbered from 1, that finish in order. */
public abstract sealed class Sequence permits Timeline, HostSequence {
  private final AtomicLong completed = new AtomicLong();

  /** Returns the last operation that is known to have finished. */
  final long completed() {
    return completed.get();
  }

  final void completeThrough(long operation) {
    completed.accumulateAndGet(operation, Math::max);
  }

  /** Returns whether no operation will be added. */
  abstract boolean hasEnded();

  /** Returns whether the operation has finished, by what can be learnt with no new fence. */
  abstract boolean isDone(long operation);

  /** Arranges, without waiting, that {@link #isDone} will see the operation finish. */
  abstract void nudge(long operation);

  /** Waits on the host for the operation to finish. */
  abstract void await(long operation);
}
