package dev.ferry.backend.opencl;

import dev.ferry.DeviceException;
import dev.ferry.backend.opencl.checked.Events;
import dev.ferry.backend.opencl.checked.QueueCalls;
import dev.ferry.backend.opencl.checked.Turns;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * The events of one queue's commands, each kept until it is seen to have succeeded: after a command
 * fails, later ones can still report success. A position is a count of commands.
 *
 * <p>One thread adds, and any may ask.
 */
final class CommandLog implements QueueCalls.Lender {
  /** The command that ends at {@code position} waits for a marker of another queue. */
  private record Dependency(long position, OpenClMarker marker) {}

  /** Polls or awaits one log's own commands, and returns whether they have run. */
  private interface Step {
    boolean reach(CommandLog log, long position);
  }

  private static final int AWAITED_AT_ONCE = 16;

  private final Events events;
  private final Lock lock;
  private final Deque<Dependency> dependencies = new ArrayDeque<>();
  private final Runnable releaseQueue;

  /** The open log, and each retained event: on AMD, a wait for one looks into its queue. */
  private final AtomicInteger holders = new AtomicInteger(1);

  /**
   * References to events of the ring that the driver has not been told of. Most are given back
   * before the ring lets go of its own, which spares two calls on an event that the driver is
   * using.
   */
  private final long[] unretained = new long[4];

  private int unretainedCount;
  private long[] ring = new long[64];
  private long end;
  private long succeeded;
  private @Nullable DeviceException failure;

  /** Commands up to here have succeeded, and so has all that they waited for. */
  private volatile long done;

  /** {@code releaseQueue} runs when the log is closed and nobody holds one of its events. */
  CommandLog(Turns turns, Runnable releaseQueue) {
    this.releaseQueue = releaseQueue;
    events = new Events(turns);
    lock = turns.newLock();
  }

  Events events() {
    return events;
  }

  /** Returns the position after the last command. It is for the adding thread. */
  long end() {
    return end;
  }

  /** Takes over the event of a new command. */
  void add(long event) {
    lock.lock();
    try {
      if (end - succeeded == ring.length) {
        long[] larger = new long[2 * ring.length];
        for (long command = succeeded; command < end; command++) {
          larger[(int) command & (larger.length - 1)] = ring[slot(command)];
        }
        ring = larger;
      }
      ring[slot(end++)] = event;
    } finally {
      lock.unlock();
    }
  }

  /** Notes that the next command uses the results of those before {@code marker}. */
  void dependOn(OpenClMarker marker) {
    lock.lock();
    try {
      dependencies.add(new Dependency(end + 1, marker));
    } finally {
      lock.unlock();
    }
  }

  /**
   * Returns whether the commands before {@code position} have finished.
   *
   * @throws DeviceException if one has failed, or one that they waited for
   */
  boolean isDone(long position) {
    return position <= done || (hasRun(position) && verify(position, CommandLog::hasRun));
  }

  /**
   * Returns whether the commands before {@code position} are not known to have finished. It asks
   * the driver only about the last, which a command must not be told to wait for if it has failed.
   *
   * @throws DeviceException if it has, or an earlier one is known to have
   */
  boolean needsWait(long position) {
    if (position <= done) {
      return false;
    }
    lock.lock();
    try {
      checkNoFailure();
      if (position > succeeded) {
        boolean _ = events.isComplete(ring[slot(position - 1)]);
      }
      return true;
    } finally {
      lock.unlock();
    }
  }

  private void checkNoFailure() {
    if (failure != null) {
      throw new DeviceException(String.valueOf(failure.getMessage()), failure);
    }
  }

  /** Waits until {@link #isDone} is true or throws. The commands have been flushed. */
  void await(long position) {
    for (long left = position - done; left > 0; left = position - done) {
      // Each event takes two calls to check and release, which can go on while later commands run.
      long stage = left > AWAITED_AT_ONCE ? position - left / 4 : position;
      awaitRun(stage);
      verify(stage, CommandLog::awaitRun);
    }
  }

  private boolean hasRun(long position) {
    return sweep(position) >= position;
  }

  private boolean awaitRun(long position) {
    if (hasRun(position)) {
      return true;
    }
    awaitCommand(position);
    // Mesa can report a command complete a moment before those in front of it.
    for (long reached = sweep(position); reached < position; reached = sweep(position)) {
      awaitCommand(reached + 1);
    }
    return true;
  }

  /**
   * Returns whether {@code step} holds for all that the commands before a swept {@code position}
   * waited for, directly or not. A chain of queues can be longer than a thread's stack allows.
   */
  private boolean verify(long position, Step step) {
    OpenClMarker next = unverified(position);
    if (next == null) {
      return true;
    }
    // The newest goes first, so that the other queue's events are swept together, with one wait.
    OpenClMarker newest = newestDependency(position);
    if (newest != null && !step.reach(newest.log(), newest.position())) {
      return false;
    }
    Deque<OpenClMarker> path = new ArrayDeque<>();
    do {
      if (next == null) {
        path.pop();
      } else if (step.reach(next.log(), next.position())) {
        path.push(next);
      } else {
        return false;
      }
      OpenClMarker top = path.peek();
      next = top == null ? unverified(position) : top.log().unverified(top.position());
    } while (next != null || !path.isEmpty());
    return true;
  }

  /** Returns a new reference to the event that ends at {@code position}, or 0 if it is past. */
  long retainEvent(long position) {
    lock.lock();
    try {
      if (position <= succeeded) {
        return 0;
      }
      long event = ring[slot(position - 1)];
      if (unretainedCount < unretained.length) {
        unretained[unretainedCount++] = event;
      } else {
        events.retain(event);
      }
      holders.incrementAndGet();
      return event;
    } finally {
      lock.unlock();
    }
  }

  /** Gives back a result of {@link #retainEvent}. */
  @Override
  public void release(long event) {
    try {
      if (!tryForget(event)) {
        events.release(event);
      }
    } finally {
      letGo();
    }
  }

  private boolean tryForget(long event) {
    lock.lock();
    try {
      for (int i = 0; i < unretainedCount; i++) {
        if (unretained[i] == event) {
          unretained[i] = unretained[--unretainedCount];
          return true;
        }
      }
      return false;
    } finally {
      lock.unlock();
    }
  }

  /** Ends the ring's reference to an event, by passing it on if another has need of it. */
  private void dropFromRing(long event) {
    if (unretainedCount == 0 || !tryForget(event)) {
      events.release(event);
      return;
    }
    for (int i = unretainedCount - 1; i >= 0; i--) {
      if (unretained[i] == event) {
        events.retain(event);
        unretained[i] = unretained[--unretainedCount];
      }
    }
  }

  private void letGo() {
    if (holders.decrementAndGet() == 0) {
      releaseQueue.run();
    }
  }

  /** Waits for every remaining command, whatever its outcome, and releases its event. */
  void close() {
    try {
      await(end);
    } catch (DeviceException e) {
      abandon(e);
    } finally {
      letGo();
    }
  }

  private void abandon(DeviceException cause) {
    lock.lock();
    try {
      failure = cause;
      while (succeeded < end) {
        long event = ring[slot(succeeded++)];
        try {
          try {
            events.await(event);
          } finally {
            dropFromRing(event);
          }
        } catch (DeviceException _) {
          // The command has failed too, or the driver has lost its context and runs nothing more.
        }
      }
    } finally {
      lock.unlock();
    }
  }

  private void awaitCommand(long position) {
    long event = retainEvent(position);
    if (event != 0) {
      try {
        events.await(event);
      } catch (DeviceException e) {
        // The first command to fail says why. A driver that has lost its context may blame none.
        sweep(position);
        throw fail(e);
      } finally {
        release(event);
      }
    }
  }

  private DeviceException fail(DeviceException cause) {
    lock.lock();
    try {
      if (failure == null) {
        failure = cause;
      }
      return cause;
    } finally {
      lock.unlock();
    }
  }

  /** Releases finished commands, at most up to {@code position}, and returns how far they reach. */
  private long sweep(long position) {
    lock.lock();
    try {
      checkNoFailure();
      long complete = succeeded;
      while (complete < position && events.isComplete(ring[slot(complete)])) {
        complete++;
      }
      if (complete > succeeded) {
        // It returns at once, but only a wait makes what the commands wrote visible to the host.
        events.await(ring[slot(complete - 1)]);
      }
      while (succeeded < complete) {
        dropFromRing(ring[slot(succeeded++)]);
      }
      return succeeded;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Returns the oldest marker not known to be done that a command before a swept {@code position}
   * waited for. The caller asks it outside the lock, as its queue may depend on this one in turn.
   */
  private @Nullable OpenClMarker unverified(long position) {
    lock.lock();
    try {
      for (Dependency oldest = dependencies.peek();
          oldest != null && oldest.position <= position;
          oldest = dependencies.peek()) {
        if (oldest.marker.position() > oldest.marker.log().done) {
          return oldest.marker;
        }
        dependencies.remove();
      }
      done = Math.max(done, position);
      return null;
    } finally {
      lock.unlock();
    }
  }

  private @Nullable OpenClMarker newestDependency(long position) {
    lock.lock();
    try {
      OpenClMarker newest = null;
      for (Dependency dependency : dependencies) {
        if (dependency.position > position) {
          break;
        }
        newest = dependency.marker;
      }
      return newest;
    } finally {
      lock.unlock();
    }
  }

  private int slot(long command) {
    return (int) command & (ring.length - 1);
  }
}
