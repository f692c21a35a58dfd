package dev.ferry.runtime.order;

import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A device's timelines, with those of closed streams until their work has finished (LIFE-4). */
public final class Timelines {
  /** Past this many closed streams with work in flight, a new stream waits for the oldest. */
  private static final int MAX_ENDING = 1024;

  private final Driver driver;
  private final Failure failure;
  private final Clock clock = new Clock();
  private final Set<Timeline> all = new LinkedHashSet<>();
  private final ArrayDeque<Timeline> ending = new ArrayDeque<>();
  private long opened;

  /** Starts with no timeline. */
  public Timelines(Driver driver, Failure failure) {
    this.driver = driver;
    this.failure = failure;
  }

  /** Adds a timeline with a queue of its own. */
  public Timeline open(String name, Priority priority) {
    reap();
    CommandQueue queue = failure.call(() -> driver.newQueue(name, priority));
    synchronized (this) {
      Timeline timeline = new Timeline(opened++, name, queue, failure, clock);
      all.add(timeline);
      return timeline;
    }
  }

  /** Lets a timeline's work finish, and takes no more. */
  public void end(Timeline timeline) {
    timeline.takeTurn();
    try {
      if (!timeline.hasEnded()) {
        timeline.end();
        failure.tolerate(timeline.commands()::fence);
        synchronized (this) {
          ending.add(timeline);
        }
      }
    } finally {
      timeline.endTurn();
    }
  }

  /** Waits for the operations that have begun on every timeline (ORDER-6). */
  public void synchronize() {
    List<Fence> fences = new ArrayList<>();
    for (Timeline timeline : snapshot()) {
      Fence fence = timeline.fenceAfterAll();
      if (fence != null) {
        fences.add(fence);
      }
    }
    fences.forEach(Fence::await);
    reap();
    failure.check();
  }

  /** Gives the driver the chance to report a failure, without waiting. */
  public void probe() {
    for (Timeline timeline : snapshot()) {
      failure.tolerate(timeline::nudge);
      failure.tolerate(timeline.commands()::poll);
    }
  }

  /** Ends every timeline, and waits for their work unless the device has failed. */
  public void endAll() {
    snapshot().forEach(this::end);
    snapshot().forEach(timeline -> failure.tolerate(timeline.commands()::drain));
  }

  /** Runs {@code action} set up for native calls on the first timeline, after {@link #endAll}. */
  public void runNatively(Runnable action) {
    Commands commands = snapshot().getFirst().commands();
    commands.interop(action);
    commands.drain();
  }

  /** Releases every queue and marker, after {@link #endAll}. */
  public void close() {
    snapshot().forEach(this::release);
    clock.close();
  }

  private void reap() {
    Timeline overdue = overdue();
    if (overdue != null) {
      overdue.commands().drain();
    }
    for (Timeline timeline : endingSnapshot()) {
      timeline.commands().poll();
      if (timeline.commands().isIdle()) {
        release(timeline);
      }
    }
  }

  private synchronized void release(Timeline timeline) {
    if (all.remove(timeline)) {
      ending.remove(timeline);
      timeline.commands().close();
    }
  }

  private synchronized @Nullable Timeline overdue() {
    return ending.size() > MAX_ENDING ? ending.peek() : null;
  }

  private synchronized List<Timeline> endingSnapshot() {
    return List.copyOf(ending);
  }

  private synchronized List<Timeline> snapshot() {
    return List.copyOf(all);
  }
}
