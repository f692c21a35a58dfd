package dev.ferry.runtime.order;

import static java.util.Objects.requireNonNull;

import dev.ferry.spi.Marker;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A timeline's unfinished fences, oldest first. Retiring them is how it learns its progress. */
final class Fences {
  /** Until this many are pending, a new fence does not ask the driver about the old ones. */
  private static final int POLL_THRESHOLD = 16;

  /** It then asks about the last of this many, since each question costs a driver call. */
  private static final int LOT = 12;

  private final Timeline timeline;
  private final Failure failure;
  private final Clock clock;

  /** The fences from {@link #head} on are pending. It is a list so that it can be bisected. */
  private final List<@Nullable Fence> fences = new ArrayList<>();

  private int head;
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

  long timelineId() {
    return timeline.id();
  }

  long finishedCommands() {
    return finishedCommands;
  }

  Fence append(
      Marker marker, Fence.Timing timing, Verdict verdict, long operations, long commands) {
    Fence fence = new Fence(this, marker, timing, verdict, operations, commands);
    clock.markerOpened();
    boolean isDue;
    synchronized (this) {
      fences.add(fence);
      isDue = (fences.size() - head) % POLL_THRESHOLD == 0;
    }
    while (isDue) {
      isDue = endOfOldestLot() instanceof Fence last && last.isDone();
    }
    return fence;
  }

  private synchronized @Nullable Fence endOfOldestLot() {
    return fences.size() - head < POLL_THRESHOLD ? null : at(head + LOT - 1);
  }

  /** Lets the newest fence stand for later operations that gave no command, and returns it. */
  synchronized @Nullable Fence extendNewest(long operations) {
    Fence newest = head == fences.size() ? null : fences.getLast();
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
    int low = head;
    int high = fences.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (position.applyAsLong(at(middle)) < wanted) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low == fences.size() ? null : at(low);
  }

  private Fence at(int index) {
    return requireNonNull(fences.get(index));
  }

  private List<Fence> pending() {
    return IntStream.range(head, fences.size()).mapToObj(this::at).toList();
  }

  private void removeOldest() {
    fences.set(head++, null);
    if (head == fences.size()) {
      fences.clear();
      head = 0;
    } else if (head > POLL_THRESHOLD && 2 * head > fences.size()) {
      fences.subList(0, head).clear();
      head = 0;
    }
  }

  /** Retires the fences that the driver says are done. */
  void poll() {
    Fence oldest = oldest();
    while (oldest != null && oldest.isDone()) {
      oldest = oldest();
    }
  }

  private synchronized @Nullable Fence oldest() {
    return head == fences.size() ? null : fences.get(head);
  }

  /** Retires a fence that is done, and so all before it. */
  synchronized void retireThrough(Fence done) {
    while (!done.isReached() && head < fences.size()) {
      Fence fence = at(head);
      long nanos = clock.read(fence);
      removeOldest();
      timeline.completeThrough(fence.operations());
      finishedCommands = fence.commands();
      fence.reach(nanos);
      fence.settle();
      fence.release();
    }
  }

  /** Has the fences up to {@code fence} retired in the background, each in its turn. */
  synchronized void watch(Fence fence) {
    watchedCommands = Math.max(watchedCommands, fence.commands());
    if (!watching && !fence.isReached()) {
      Watchers.add(this);
      watching = true;
    }
  }

  /** Retires the watched fences that are done, and returns whether any are left. */
  boolean pollWatched() {
    failure.tolerate(this::poll);
    return nextToWatch() != null;
  }

  /** Waits for the watched fences. */
  void awaitWatched() {
    for (Fence fence = nextToWatch(); fence != null; fence = nextToWatch()) {
      failure.tolerate(fence::awaitMarker);
    }
  }

  private synchronized @Nullable Fence nextToWatch() {
    Fence oldest = oldest();
    if (failure.hasHappened()) {
      pending().forEach(Fence::settle);
    } else if (oldest != null && oldest.commands() <= watchedCommands) {
      return oldest;
    }
    watching = false;
    return null;
  }

  /** Gives up on the fences that a failure left unfinished. */
  synchronized void abandon() {
    for (Fence fence : pending()) {
      fence.settle();
      fence.release();
    }
    fences.clear();
    head = 0;
  }

  void closeMarker(Marker marker) {
    failure.release(marker);
    clock.markerClosed();
  }
}
