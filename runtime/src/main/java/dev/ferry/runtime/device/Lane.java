package dev.ferry.runtime.device;

import dev.ferry.Profile.Activity;
import dev.ferry.internal.Shape;
import dev.ferry.runtime.memory.Allocation;
import dev.ferry.runtime.order.Claim;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Fence;
import dev.ferry.runtime.order.Tally;
import dev.ferry.runtime.order.Timeline;
import dev.ferry.runtime.order.Use;
import dev.ferry.runtime.profile.Recorder;
import dev.ferry.runtime.transfer.Merger;
import dev.ferry.runtime.transfer.Transfers;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The steps that every operation on one stream takes: {@link #begin}, {@link #use} for each array,
 * {@link #register}, then {@link #onQueue} or {@link #onHost}, {@link #finish}, and always {@link
 * #end}. The stream's turn guards its fields, so an operation allocates nothing.
 */
public final class Lane {
  /** From this size on, a fence straight after an operation is cheap beside the overlap it buys. */
  private static final long LARGE_BYTES = 1 << 20;

  private enum Stage {
    BEGUN,
    REGISTERED,
    STARTED,
    FINISHED
  }

  private final DeviceState device;
  private final Timeline timeline;
  private final Commands queue;
  private final Merger merger;
  private final BooleanSupplier hasPeers;
  private final Claim claim = new Claim();
  private Stage stage = Stage.FINISHED;
  private boolean queued;

  private @Nullable Recorder recorder;
  private @Nullable Fence startFence;
  private long startNanos;

  /** Runs operations on {@code timeline}. {@code hasPeers} says if other streams may follow it. */
  public Lane(DeviceState device, Timeline timeline, BooleanSupplier hasPeers) {
    this.device = device;
    this.timeline = timeline;
    this.hasPeers = hasPeers;
    queue = timeline.commands();
    merger = device.transfers().newMerger(timeline);
  }

  /** Returns the stream's device. */
  public DeviceState device() {
    return device;
  }

  /** Returns the stream's timeline. */
  public Timeline timeline() {
    return timeline;
  }

  /** Throws unless this thread may use the stream. */
  public void checkUsable() {
    device.checkUsable();
    if (timeline.hasEnded()) {
      throw closed();
    }
  }

  private IllegalStateException closed() {
    return new IllegalStateException("Stream '" + timeline.name() + "' is closed");
  }

  /** Takes the stream's turn. Unless it throws, {@link #end} must follow. */
  public void begin() {
    timeline.takeTurn();
    if (timeline.hasEnded()) {
      timeline.endTurn();
      throw closed();
    }
    claim.reset();
    stage = Stage.BEGUN;
  }

  /**
   * Adds the range that encloses {@code shape} to those that the operation touches. Only from here
   * on is the array's block final.
   */
  public void use(Allocation allocation, Shape shape, Use use) {
    allocation.settleFor(timeline);
    claim.add(allocation, shape.byteOffset(), shape.byteEnd(), use);
  }

  /** Returns how a copy or fill uses its target. */
  public static Use writing(Shape target) {
    return target.spanBytes() == target.byteSize() ? Use.OVERWRITE : Use.WRITE;
  }

  /** Lets the operation choose {@link #onHost}. It comes before {@link #register}. */
  public void allowHost() {
    claim.allowHost();
  }

  /** Has {@link #register} find out {@link #source}. */
  public void askAboutSource() {
    claim.askAboutReads();
  }

  /** Returns whether the host could read the operation's source now, if that was asked. */
  public Merger.Source source() {
    return claim.readsAreWritten() ? Merger.Source.WRITTEN : Merger.Source.PENDING;
  }

  /** Returns the way for small copies, which take it after {@link #onQueue}. */
  public Merger merger() {
    return merger;
  }

  /** Fixes the operation's place in the order of all operations. */
  public void register() {
    register(1);
  }

  /** Fixes one place for several operations, which {@link #finishAll} ends. */
  public void register(int operations) {
    timeline.register(claim, operations);
    stage = Stage.REGISTERED;
    recorder = device.recorder();
  }

  /** Returns whether {@link #onHost} would not have to wait. */
  public boolean isReady() {
    return claim.size() == 0 || (timeline.gate().isOpen() && claim.dependencies().areDone());
  }

  /** Returns the queue, whose next commands run after all that the operation must follow. */
  public Commands onQueue() {
    claim.dependencies().precede(timeline);
    queued = true;
    zero(Claim.Zeroing.FIRST);
    stage = Stage.STARTED;
    if (recorder != null) {
      startFence = queue.timedFence();
    }
    return queue;
  }

  /** Waits until the caller may touch the operation's ranges, which are addressable. */
  public void onHost() {
    // Plain memory alone is not held back (COPY-4).
    if (claim.size() > 0) {
      timeline.gate().await();
    }
    claim.dependencies().await();
    device.failure().check();
    queued = false;
    zero(Claim.Zeroing.FIRST);
    stage = Stage.STARTED;
    startNanos = recorder == null ? 0 : System.nanoTime();
  }

  /** Says that the operation has done, or queued, all its work. */
  public void finish(Activity activity, String name, long bytes) {
    stage = Stage.FINISHED;
    timeline.submit();
    timeline.tally().add(activity, bytes);
    if (recorder != null) {
      profile(recorder, activity, name, bytes);
    } else if (bytes >= LARGE_BYTES && queued && hasPeers.getAsBoolean()) {
      queue.fence();
    }
  }

  /** Does as {@link #finish} for operations that were called before any open profile began. */
  public void finishAll(Tally totals, long bytes) {
    stage = Stage.FINISHED;
    startFence = null;
    timeline.submit();
    timeline.tally().addAll(totals);
    if (bytes >= LARGE_BYTES && hasPeers.getAsBoolean()) {
      queue.fence();
    }
  }

  private void profile(Recorder into, Activity activity, String name, long bytes) {
    Fence start = startFence;
    startFence = null;
    if (queued && start != null) {
      into.addQueued(timeline, activity, name, bytes, start, queue.timedFence());
    } else {
      into.addFinished(timeline, activity, name, bytes, startNanos);
    }
  }

  /** Ends the turn. An operation that broke off still leaves new arrays zeroed (ARRAY-3). */
  public void end() {
    try {
      if (stage == Stage.REGISTERED || stage == Stage.STARTED) {
        device.failure().tolerate(this::abandon);
      }
    } finally {
      timeline.endTurn();
    }
  }

  private void abandon() {
    if (stage == Stage.REGISTERED) {
      onQueue();
    }
    zero(Claim.Zeroing.IF_ABANDONED);
  }

  private void zero(Claim.Zeroing owed) {
    for (int i = 0; i < claim.size(); i++) {
      if (claim.zeroing(i) == owed && claim.lease(i) instanceof Allocation allocation) {
        if (queued) {
          device.transfers().zero(queue, allocation, claim.zeroFrom(i), claim.zeroTo(i));
        } else {
          Transfers.zeroOnHost(allocation, claim.zeroFrom(i), claim.zeroTo(i));
        }
      }
    }
  }
}
