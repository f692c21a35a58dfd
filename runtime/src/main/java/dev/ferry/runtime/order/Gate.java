package dev.ferry.runtime.order;

import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The events that a stream was told to wait for, and that may not be done. Its queue holds commands
 * back by itself; this holds back the work that the host does in their place (ORDER-5).
 */
public final class Gate {
  /** Until this many are kept, a new one does not ask the driver about the old ones. */
  private static final int POLL_THRESHOLD = 16;

  private final ArrayDeque<Fence> fences = new ArrayDeque<>(2);

  /** Lets an operation that has taken the stream's turn know at once that there are none. */
  private volatile boolean mayBeShut;

  synchronized void add(Fence fence) {
    Fence newest = fences.peekLast();
    if (newest != null && newest.timelineId() == fence.timelineId()) {
      if (newest.commands() >= fence.commands()) {
        return;
      }
      fences.removeLast();
    }
    fences.add(fence);
    mayBeShut = true;
    if (fences.size() % POLL_THRESHOLD == 0) {
      var _ = firstUnfinished();
    }
  }

  /** Returns whether every event is done. It does not wait. */
  public boolean isOpen() {
    return !mayBeShut || firstUnfinished() == null;
  }

  /** Returns whether every event has been seen to be done. It does not ask the driver. */
  public boolean isKnownToBeOpen() {
    return !mayBeShut;
  }

  /** Waits for the events so far. */
  public void await() {
    if (!isOpen()) {
      snapshot().forEach(Fence::await);
    }
  }

  /** Forgets the events, which would keep a whole chain of closed streams from being collected. */
  synchronized void clear() {
    fences.clear();
  }

  private synchronized List<Fence> snapshot() {
    return List.copyOf(fences);
  }

  private synchronized @Nullable Fence firstUnfinished() {
    while (!fences.isEmpty() && fences.getFirst().isDone()) {
      fences.removeFirst();
    }
    mayBeShut = !fences.isEmpty();
    return fences.peekFirst();
  }
}
