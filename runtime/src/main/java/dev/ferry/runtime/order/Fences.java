package dev.ferry.runtime.order;

import dev.ferry.spi.Marker;
import java.util.ArrayDeque;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A timeline's unfinished fences, oldest first. Retiring them is how it learns its progress. */
final class Fences {
  /** Until this many are pending, a new fence does not ask the driver about the old ones. */
  private static final int POLL_THRESHOLD = 16;

  private final Timeline timeline;
  private final Failure failure;
  private final Clock clock;
  private final ArrayDeque<Fence> pending = new ArrayDeque<>();
  private volatile long finishedCommands;
  private long watchedCommands;
  private boolean watching;

  Fences(Timeline timeline, Failure failure, Clock clock) {
    this.timeline = timeline;
    this.failure = failure;
    this.clock = clock;
  }

  Failure failure() {
    return failure;
  }

  String streamName() {
    return timeline.name();
  }

  long finishedCommands() {
    return finishedCommands;
  }

  Fence append(Marker marker, Fence.Timing timing, long operations, long commands) {
    Fence fence = new Fence(this, marker, timing, operations, commands);
    clock.markerOpened();
    int size;
    synchronized (this) {
      pending.add(fence);
      size = pending.size();
    }
    if (size % POLL_THRESHOLD == 0) {
      poll();
    }
    return fence;
  }

  /** Lets the newest fence stand for later operations that gave no command, and returns it. */
  synchronized @Nullable Fence extendNewest(long operations) {
    Fence newest = pending.peekLast();
    if (newest == null) {
      timeline.completeThrough(operations);
    } else {
      newest.extendTo(operations);
    }
    return newest;
  }

  synchronized @Nullable Fence firstAfterOperation(long operation) {
    return timeline.completed() >= operation ? null : first(Fence::operations, operation);
  }

  synchronized @Nullable Fence firstAfterCommand(long command) {
    return finishedCommands >= command ? null : first(Fence::commands, command);
  }

  private @Nullable Fence first(ToLongFunction<Fence> position, long wanted) {
    Fence found = null;
    for (Fence fence : pending.reversed()) {
      if (position.applyAsLong(fence) < wanted) {
        break;
      }
      found = fence;
    }
    return found;
  }

  /** Retires the fences that the driver says are done. */
  void poll() {
    Fence oldest = oldest();
    while (oldest != null && oldest.isDone()) {
      oldest = oldest();
    }
  }

  private synchronized @Nullable Fence oldest() {
    return pending.peekFirst();
  }

  /** Retires a fence that is done, and so all before it. */
  synchronized void retireThrough(Fence done) {
    while (!done.isReached() && !pending.isEmpty()) {
      Fence fence = pending.getFirst();
      long nanos = clock.read(fence);
      pending.removeFirst();
      timeline.completeThrough(fence.operations());
      finishedCommands = fence.commands();
      fence.reach(nanos);
      fence.settle();
      fence.release();
    }
  }

  /** Has one background thread wait for the fences up to {@code fence}, each in its turn. */
  synchronized void watch(Fence fence) {
    watchedCommands = Math.max(watchedCommands, fence.commands());
    if (!watching && !fence.isReached()) {
      Background.THREADS.execute(this::runWatch);
      watching = true;
    }
  }

  private void runWatch() {
    for (Fence fence = nextToWatch(); fence != null; fence = nextToWatch()) {
      failure.tolerate(fence::awaitMarker);
    }
  }

  private synchronized @Nullable Fence nextToWatch() {
    Fence oldest = pending.peekFirst();
    if (failure.hasHappened()) {
      pending.forEach(Fence::settle);
    } else if (oldest != null && oldest.commands() <= watchedCommands) {
      return oldest;
    }
    watching = false;
    return null;
  }

  /** Gives up on the fences that a failure left unfinished. */
  synchronized void abandon() {
    for (Fence fence : pending) {
      fence.settle();
      fence.release();
    }
    pending.clear();
  }

  void closeMarker(Marker marker) {
    failure.release(marker);
    clock.markerClosed();
  }
}
