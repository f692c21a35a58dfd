package dev.ferry.runtime.order;

import dev.ferry.spi.CommandQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One stream's operations. Each takes the turn, registers its ranges, gives the queue any number of
 * commands, and is then submitted: from there on a fence can stand for it.
 */
public final class Timeline extends Sequence {
  private static final int REMEMBERED_WAITS = 8;
  private static final int SPINS = 200;
  private static final int SHRINK_INTERVAL = 4096;

  private final Timelines owner;
  private final long id;
  private final String name;
  private final Commands commands;

  private final ReentrantLock turn = new ReentrantLock();
  private final long[] waitedFor = new long[REMEMBERED_WAITS];
  private final long[] waitedThrough = new long[REMEMBERED_WAITS];
  private final List<RangeLog> grownLogs = new ArrayList<>();
  private final Gate gate = new Gate();
  private final Tally tally = new Tally();
  private long registered;

  /** Whether the owner lists this as active. The turn guards it. */
  private boolean listed;

  /** Whether the last fence has been made, after the end. */
  private volatile boolean sealed;

  private final ReentrantLock submission = new ReentrantLock();
  private final Condition submittedMore = submission.newCondition();
  private volatile long submitted;
  private final AtomicInteger submissionWaiters = new AtomicInteger();
  private volatile boolean ended;

  Timeline(Timelines owner, long id, String name, CommandQueue queue) {
    this.owner = owner;
    this.id = id;
    this.name = name;
    commands = new Commands(queue, owner, new Fences(this, owner.failure(), owner.clock()), this);
  }

  /** Returns a number that no other of the device's timelines has had. */
  public long id() {
    return id;
  }

  /** Returns the stream's label. */
  public String name() {
    return name;
  }

  /** Returns the queue. Only the holder of the turn may add commands to it. */
  public Commands commands() {
    return commands;
  }

  /** Waits until no other caller is in an operation on this stream. */
  public void takeTurn() {
    turn.lock();
    if (!listed) {
      listed = true;
      owner.noteActive(this);
    }
  }

  /** Submits this turn's operation if it has not been, and ends the turn. */
  public void endTurn() {
    submit();
    leaveTurn();
  }

  private void leaveTurn() {
    turn.unlock();
    if (ended) {
      trySeal();
    }
  }

  /** Takes no more operations, and lets those so far finish. It does not wait (LIFE-4). */
  public void end() {
    ended = true;
    trySeal();
  }

  /** Makes the last fence, unless another caller has the turn: that one will, on leaving. */
  private void trySeal() {
    if (!sealed && turn.tryLock()) {
      try {
        if (!sealed) {
          sealed = true;
          grownLogs.clear();
          owner.failure().tolerate(commands::fence);
          owner.noteEnding(this);
        }
      } finally {
        turn.unlock();
      }
    }
  }

  void unlistIfIdle() {
    if (!turn.isHeldByCurrentThread() && turn.tryLock()) {
      try {
        if (commands.isIdle()) {
          listed = false;
          owner.noteIdle(this);
        }
      } finally {
        leaveTurn();
      }
    }
  }

  /** Holds later work, on the queue or the host, until a fence of this device is done (ORDER-5). */
  public void waitFor(Fence fence) {
    commands.waitFor(fence);
    if (!fence.isReached()) {
      gate.add(fence);
    }
  }

  /** Returns what holds back the work that the host does for this stream. */
  public Gate gate() {
    return gate;
  }

  /** Returns the stream's totals, to which the holder of the turn adds. */
  public Tally tally() {
    return tally;
  }

  /** Says that this turn's operation, if any, has all its commands, so that a fence covers it. */
  public void submit() {
    long operation = registered;
    long before = submitted;
    if (operation != before) {
      if (commands.isIdle()) {
        completeThrough(operation);
      }
      submitted = operation;
      if (submissionWaiters.get() > 0) {
        signalSubmission();
      }
      if (operation / SHRINK_INTERVAL != before / SHRINK_INTERVAL) {
        grownLogs.removeIf(RangeLog::shrinkIfFinished);
      }
    }
  }

  /** Registers {@code claim} for the next so many operations, which finish together. */
  public void register(Claim claim, int operations) {
    commands.admitOperation();
    claim.register(this, registered + operations);
    registered += operations;
  }

  /** Holds later commands until an operation of another sequence has finished. */
  void follow(Sequence other, long operation) {
    if (!(other instanceof Timeline timeline)) {
      other.await(operation);
      return;
    }
    int slot = (int) (timeline.id % REMEMBERED_WAITS);
    if (waitedFor[slot] == timeline.id && waitedThrough[slot] >= operation) {
      return;
    }
    Fence fence = timeline.fenceAfter(operation);
    if (fence != null) {
      commands.waitFor(fence);
      waitedFor[slot] = timeline.id;
      waitedThrough[slot] = fence.operations();
    }
  }

  /** Returns a fence behind every operation that has begun, or null if all have finished. */
  public @Nullable Fence fenceAfterAll() {
    takeTurn();
    try {
      return commands.fence();
    } finally {
      endTurn();
    }
  }

  /**
   * Waits for the commands that a failure has left running, as far as the driver can tell. It does
   * nothing on a healthy device. The device cannot finish closing meanwhile.
   */
  public void drainIfFailed() {
    if (owner.failure().hasHappened() && owner.hasQueue(this)) {
      takeTurn();
      try {
        Background.onPlatformThread(commands::drainDespiteFailure);
      } finally {
        endTurn();
      }
    }
  }

  private @Nullable Fence fenceAfter(long operation) {
    awaitSubmission(operation);
    Fence fence = commands.fences().firstAfterOperation(operation);
    return fence != null || completed() >= operation ? fence : commands.fence();
  }

  long submitted() {
    return submitted;
  }

  void noteGrown(RangeLog log) {
    grownLogs.add(log);
  }

  @Override
  public boolean hasEnded() {
    return ended;
  }

  @Override
  boolean isDone(long operation) {
    if (completed() < operation) {
      commands.fences().poll();
    }
    return completed() >= operation;
  }

  @Override
  void nudge(long operation) {
    if (submitted >= operation
        && completed() < operation
        && commands.fences().firstAfterOperation(operation) == null) {
      commands.tryFence();
    }
  }

  @Override
  void await(long operation) {
    commands.await(fenceAfter(operation));
  }

  private void awaitSubmission(long operation) {
    for (int spin = 0; submitted < operation && spin < SPINS; spin++) {
      Thread.onSpinWait();
    }
    if (submitted >= operation) {
      return;
    }
    submission.lock();
    try {
      submissionWaiters.incrementAndGet();
      while (submitted < operation) {
        submittedMore.awaitUninterruptibly();
      }
      submissionWaiters.decrementAndGet();
    } finally {
      submission.unlock();
    }
  }

  private void signalSubmission() {
    submission.lock();
    try {
      submittedMore.signalAll();
    } finally {
      submission.unlock();
    }
  }
}
