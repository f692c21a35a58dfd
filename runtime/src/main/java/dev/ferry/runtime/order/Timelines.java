package dev.ferry.runtime.order;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Priority;
import dev.ferry.Profile.Activity;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A device's timelines, with those of closed streams until their work has finished (LIFE-4). */
public final class Timelines {
  /** Past this many closed streams with work in flight, a new stream waits for any one of them. */
  private static final int MAX_ENDING = 16_384;

  /** A new stream stops looking for finished ones when it has met this many that are not. */
  private static final int MAX_MISSES = 2;

  /** Up to this many timelines stay listed as active when idle, which spares listing them again. */
  private static final int FEW_ACTIVE = 8;

  private final Driver driver;
  private final Failure failure;
  private final Reclaimer reclaimer;
  private final Clock clock = new Clock();
  private final Starter starter = new Starter();
  private final Set<Timeline> all = new LinkedHashSet<>();

  /** Those that may have work, so that idle streams cost the device's own calls nothing. */
  private final Set<Timeline> active = new LinkedHashSet<>();

  private final SequencedSet<Timeline> ending = new LinkedHashSet<>();
  private long opened;

  /** The totals of released timelines, and of operations that were on none. */
  private final Tally past = new Tally();

  /** Starts with no timeline. */
  public Timelines(Driver driver, Failure failure, Reclaimer reclaimer) {
    this.driver = driver;
    this.failure = failure;
    this.reclaimer = reclaimer;
  }

  /** Adds a timeline with a queue of its own. */
  public Timeline open(String name, Priority priority) {
    reapSome();
    for (Backoff backoff = new Backoff(); endingCount() > MAX_ENDING; reapAll()) {
      backoff.pause();
    }
    CommandQueue queue = newQueue(() -> failure.call(() -> driver.newQueue(name, priority)));
    synchronized (this) {
      Timeline timeline = new Timeline(this, opened++, name, queue);
      all.add(timeline);
      return timeline;
    }
  }

  private CommandQueue newQueue(Supplier<CommandQueue> driverCall) {
    try {
      return driverCall.get();
    } catch (DeviceOutOfMemoryException firstTry) {
      reapAll();
      return reclaimer.retry(driverCall);
    }
  }

  /** Waits for the operations that have begun on every timeline (ORDER-6). */
  public void synchronize() {
    List<Fence> fences = new ArrayList<>();
    for (Timeline timeline : snapshot(active)) {
      Fence fence = timeline.fenceAfterAll();
      if (fence != null) {
        fences.add(fence);
      }
    }
    fences.forEach(Fence::await);
    reapAll();
    unlistIdle();
    failure.check();
  }

  /** Gives the driver the chance to report a failure, without waiting. */
  public void probe() {
    for (Timeline timeline : snapshot(active)) {
      failure.tolerate(timeline.commands()::tryFence);
      failure.tolerate(timeline.commands()::poll);
    }
    unlistIdle();
  }

  /** Counts an operation that passed every timeline by. */
  public synchronized void count(Activity activity, long bytes) {
    past.add(activity, bytes);
  }

  /** Returns the totals of all operations so far. */
  public synchronized Tally totals() {
    Tally totals = new Tally();
    totals.addAll(past);
    all.forEach(timeline -> totals.addAll(timeline.tally()));
    return totals;
  }

  /** Returns how many operations are not known to have finished. */
  public synchronized long inFlight() {
    return active.stream()
        .mapToLong(timeline -> Math.max(0, timeline.submitted() - timeline.completed()))
        .sum();
  }

  private void unlistIdle() {
    List<Timeline> listed = snapshot(active);
    if (listed.size() > FEW_ACTIVE) {
      listed.forEach(Timeline::unlistIfIdle);
    }
  }

  /** Ends every timeline, and waits for their work unless the driver has failed. */
  public void endAll() {
    snapshot(all).forEach(Timeline::end);
    for (Timeline timeline : snapshot(all)) {
      failure.tolerate(() -> timeline.commands().await(timeline.fenceAfterAll()));
    }
    if (failure.isUnknownToDriver()) {
      snapshot(all).forEach(Timeline::drainIfFailed);
    }
  }

  /** Runs {@code action} set up for native calls on the first timeline, after {@link #endAll}. */
  public void runNatively(Runnable action) {
    Commands commands = snapshot(all).getFirst().commands();
    commands.interop(action);
    commands.drain();
  }

  /** Releases every queue and marker, after {@link #endAll}. */
  public void close() {
    snapshot(all).forEach(this::release);
    clock.close();
  }

  Failure failure() {
    return failure;
  }

  Clock clock() {
    return clock;
  }

  Starter starter() {
    return starter;
  }

  Reclaimer reclaimer() {
    return reclaimer;
  }

  synchronized void noteActive(Timeline timeline) {
    if (all.contains(timeline)) {
      active.add(timeline);
    }
  }

  synchronized void noteIdle(Timeline timeline) {
    active.remove(timeline);
  }

  /** Notes that a timeline has been given its last command, and a fence behind it. */
  synchronized void noteEnding(Timeline timeline) {
    if (all.contains(timeline)) {
      ending.add(timeline);
    }
  }

  private void reapSome() {
    int misses = 0;
    while (misses < Math.min(MAX_MISSES, endingCount())) {
      Timeline next = nextEnding();
      if (next == null || !tryRelease(next)) {
        misses++;
      }
    }
  }

  private void reapAll() {
    snapshot(ending).forEach(this::tryRelease);
  }

  private boolean tryRelease(Timeline timeline) {
    failure.check();
    timeline.commands().poll();
    boolean finished = timeline.commands().isIdle();
    if (finished) {
      releaseUnlessFailed(timeline);
    }
    return finished;
  }

  private synchronized void releaseUnlessFailed(Timeline timeline) {
    failure.check();
    release(timeline);
  }

  /** Returns whether a timeline has its queue. After a failure, only {@link #close} ends that. */
  synchronized boolean hasQueue(Timeline timeline) {
    return all.contains(timeline);
  }

  private synchronized void release(Timeline timeline) {
    if (all.remove(timeline)) {
      active.remove(timeline);
      ending.remove(timeline);
      past.addAll(timeline.tally());
      timeline.commands().close();
    }
  }

  private synchronized int endingCount() {
    return ending.size();
  }

  /** Returns each in its turn, so that one that never finishes hides no other. */
  private synchronized @Nullable Timeline nextEnding() {
    if (ending.isEmpty()) {
      return null;
    }
    Timeline next = ending.getFirst();
    ending.addLast(next);
    return next;
  }

  private synchronized List<Timeline> snapshot(Set<Timeline> timelines) {
    return List.copyOf(timelines);
  }
}
