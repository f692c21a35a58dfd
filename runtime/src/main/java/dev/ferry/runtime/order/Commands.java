package dev.ferry.runtime.order;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A driver's queue, with one caller at a time, its commands counted and bounded (MEM-3), and its
 * exceptions made the device's failure. The holder of the timeline's turn adds commands; any thread
 * may add a fence. Commands that are held back go to the driver before any other, and any fence.
 */
public final class Commands {
  private static final int BATCH = 4096;
  private static final int BATCHES_IN_FLIGHT = 3;
  private static final int REMEMBERED_WAITS = 16;

  private final CommandQueue queue;
  private final Failure failure;
  private final Reclaimer reclaimer;
  private final Fences fences;
  private final Timeline timeline;
  private final Starter starter;
  private final ReentrantLock lock = new ReentrantLock();
  private final ArrayDeque<Fence> batches = new ArrayDeque<>();
  private final Inspections inspections = new Inspections();

  // How far this queue has been put behind a few others, by their timelines' ids.
  private final long[] followedIds = new long[REMEMBERED_WAITS];
  private final long[] followedCommands = new long[REMEMBERED_WAITS];

  private long count;
  private long fencedCount;
  private long batchEnd = BATCH;
  private long countAtLastOperation = -1;

  private @Nullable HeldCommands held;

  /** The number of the oldest command that is held, or of the last to have been the oldest. */
  private long firstHeld;

  private long firstHeldAtLastRound;
  private boolean hasStarter;

  Commands(CommandQueue queue, Timelines device, Fences fences, Timeline timeline) {
    this.queue = queue;
    failure = device.failure();
    reclaimer = device.reclaimer();
    starter = device.starter();
    this.fences = fences;
    this.timeline = timeline;
  }

  /** Returns the number of commands so far, to the holder of the turn. */
  public long count() {
    return count;
  }

  /** Queues a contiguous copy. It is spelt out because a lambda could allocate. */
  public void copy(Memory source, long sourceOffset, Memory target, long targetOffset, long bytes) {
    admit();
    lock.lock();
    try {
      sendHeld();
      count++;
      queue.copy(source, sourceOffset, target, targetOffset, bytes);
    } catch (RuntimeException | Error e) {
      throw failure.report(e);
    } finally {
      lock.unlock();
    }
  }

  /** Returns about how many commands there have been since the last fence. */
  public long unfenced() {
    return count - fencedCount;
  }

  /** Counts the next command of {@code commands} as queued, and sees that it starts in time. */
  public void hold(HeldCommands commands) {
    admit();
    lock.lock();
    try {
      count++;
      held = commands;
      firstHeld = commands.takeNext(queue) ? count : firstHeld;
      hasStarter = hasStarter || starter.tryWatch(this);
      if (!hasStarter) {
        sendHeld();
      }
    } catch (RuntimeException | Error e) {
      throw failure.report(e);
    } finally {
      lock.unlock();
    }
  }

  /** Their callers have returned, so even a shortage is a failure by now. */
  private void sendHeld() {
    HeldCommands commands = held;
    if (commands != null) {
      held = null;
      try {
        commands.send(queue);
      } catch (RuntimeException | Error e) {
        throw failure.report(e);
      }
    }
  }

  /**
   * Puts a fence behind commands that were held at the last call too, since only a marker makes a
   * driver start. It returns whether to call again.
   */
  boolean startIfOverdue() {
    if (!lock.tryLock()) {
      return true;
    }
    try {
      if (firstHeld > fencedCount && firstHeld == firstHeldAtLastRound) {
        failure.tolerate(this::fence);
      }
      firstHeldAtLastRound = firstHeld;
      hasStarter = firstHeld > fencedCount && !failure.hasHappened();
      return hasStarter;
    } finally {
      lock.unlock();
    }
  }

  /** Queues a strided copy, unless the driver declines or has no room. */
  public boolean tryCopy(Region source, Region target) {
    return offer(driver -> driver.tryCopy(source, target));
  }

  /** Queues a fill, unless the driver declines or has no room. */
  public boolean tryFill(Region target, byte[] pattern) {
    return offer(driver -> driver.tryFill(target, pattern));
  }

  /** Queues a kernel, or throws {@code DeviceOutOfMemoryException} having queued nothing. */
  public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
    addWithRetries(
        driver -> {
          driver.launch(kernel, workItems, arguments);
          return true;
        });
  }

  /** Makes one driver call that stands for several commands. It throws as {@link #launch} does. */
  public void launchAll(int commands, Consumer<CommandQueue> call) {
    addWithRetries(
        driver -> {
          call.accept(driver);
          count += commands - 1;
          return true;
        });
  }

  /**
   * Gives the driver commands that the next fence inspects. {@code factory} makes the inspection if
   * none is open. If either is short of memory both are tried again, as for {@link #launch}.
   */
  public void inspect(
      Supplier<? extends Inspection> factory, BiConsumer<Inspection, CommandQueue> commands) {
    addWithRetries(
        driver -> {
          Inspection open = inspections.open(factory);
          // It counts even if a shortage breaks it off, so that a fence covers what it did queue.
          count++;
          commands.accept(open, driver);
          return false;
        });
  }

  /** Queues host code, on a driver that runs on the host. */
  public void run(Runnable task) {
    add(
        driver -> {
          driver.run(task);
          return true;
        });
  }

  /** Holds later commands until {@code fence}, which is this device's, is done. */
  public void waitFor(Fence fence) {
    if (fence.isOf(fences) || !fence.retain()) {
      return;
    }
    try {
      add(
          driver -> {
            driver.waitFor(fence.marker());
            inspections.follow(fence.verdict());
            return true;
          });
      int place = (int) (fence.timelineId() % REMEMBERED_WAITS);
      followedIds[place] = fence.timelineId();
      followedCommands[place] = fence.commands();
    } finally {
      fence.release();
    }
  }

  /** Returns whether a recent wait is known to put this queue behind commands of another. */
  public boolean follows(Commands other, long commands) {
    int place = (int) (other.timeline.id() % REMEMBERED_WAITS);
    return followedIds[place] == other.timeline.id() && followedCommands[place] >= commands;
  }

  /** Runs {@code action}, which does not throw, set up for native calls; on a failed device too. */
  public void interop(Runnable action) {
    // With this fence behind all commands, other threads have no need of the queue meanwhile.
    failure.tolerate(this::fence);
    try {
      Background.onPlatformThread(() -> queue.interop(action));
    } catch (RuntimeException | Error e) {
      throw failure.report(
          e instanceof CompletionException && e.getCause() != null ? e.getCause() : e);
    } finally {
      lock.lock();
      try {
        count++;
      } finally {
        lock.unlock();
      }
    }
  }

  /** Returns the driver's handles for the queue. */
  public List<Object> nativeHandles() {
    return queue.nativeHandles();
  }

  /** Adds a command for which Ferry has another way, which a shortage leaves open (MEM-2). */
  private boolean offer(Predicate<CommandQueue> command) {
    try {
      return addWithRetries(command);
    } catch (DeviceOutOfMemoryException e) {
      return false;
    }
  }

  private boolean addWithRetries(Predicate<CommandQueue> command) {
    try {
      return addUnlessShort(command);
    } catch (DeviceOutOfMemoryException firstTry) {
      return reclaimer.retry(() -> addUnlessShort(command));
    }
  }

  private void add(Predicate<CommandQueue> command) {
    try {
      var _ = addUnlessShort(command);
    } catch (DeviceOutOfMemoryException e) {
      throw failure.report(e);
    }
  }

  private boolean addUnlessShort(Predicate<CommandQueue> command) {
    admit();
    lock.lock();
    try {
      sendHeld();
      boolean added = command.test(queue);
      count += added ? 1 : 0;
      return added;
    } catch (DeviceOutOfMemoryException e) {
      throw e;
    } catch (RuntimeException | Error e) {
      throw failure.report(e);
    } finally {
      lock.unlock();
    }
  }

  /**
   * Counts the last operation towards the batch if it gave no command. Its ranges are remembered
   * until the commands before it are seen to finish, and only a fence shows that.
   */
  void admitOperation() {
    if (count == countAtLastOperation) {
      batchEnd--;
      admit();
    }
    countAtLastOperation = count;
  }

  /** Waits if too many commands are in flight. */
  public void admit() {
    if (count >= batchEnd) {
      batchEnd = count + BATCH;
      Fence fence = fence();
      if (fence != null) {
        batches.add(fence);
      }
      if (batches.size() > BATCHES_IN_FLIGHT) {
        batches.remove().await();
      }
    }
    failure.check();
  }

  /** Returns a fence behind the commands so far, or null if they are known to have finished. */
  public @Nullable Fence fence() {
    lock.lock();
    try {
      failure.check();
      if (count == fencedCount) {
        return fences.extendNewest(timeline.submitted());
      }
      sendHeld();
      Verdict verdict = inspections.seal(queue);
      return append(queue.record(), Fence.Timing.NONE, verdict);
    } catch (RuntimeException | Error e) {
      throw failure.report(e);
    } finally {
      lock.unlock();
    }
  }

  /** Adds a fence as {@link #fence()} does, unless another thread is in a call to the queue. */
  void tryFence() {
    if (!lock.isHeldByCurrentThread() && lock.tryLock()) {
      try {
        fence();
      } finally {
        lock.unlock();
      }
    }
  }

  /** Returns a new fence that will know when it was reached. It counts as a command. */
  public Fence timedFence() {
    admit();
    lock.lock();
    try {
      sendHeld();
      count++;
      Verdict verdict = inspections.seal(queue);
      Optional<TimedMarker> timed = queue.tryRecordTimed();
      if (timed.isPresent()) {
        return append(timed.get(), Fence.Timing.DEVICE, verdict);
      }
      Fence fence = append(queue.record(), Fence.Timing.HOST, verdict);
      fences.watch(fence);
      return fence;
    } catch (RuntimeException | Error e) {
      throw failure.report(e);
    } finally {
      lock.unlock();
    }
  }

  private Fence append(Marker marker, Fence.Timing timing, Verdict verdict) {
    fencedCount = count;
    return fences.append(marker, timing, verdict, timeline.submitted(), count);
  }

  /** Returns a fence behind the first {@code commands} commands, or null if they have finished. */
  public @Nullable Fence fenceAfter(long commands) {
    Fence fence = fences.firstAfterCommand(commands);
    return fence != null || haveFinished(commands) ? fence : fence();
  }

  /** Returns whether the first {@code commands} commands are known to have finished. */
  public boolean haveFinished(long commands) {
    return fences.finishedCommands() >= commands;
  }

  /**
   * Lets {@link #haveFinished} learn about the first {@code commands} commands, without waiting.
   */
  public void askAbout(long commands) {
    if (!haveFinished(commands) && fences.firstAfterCommand(commands) == null) {
      tryFence();
    }
    poll();
  }

  /** Asks the driver, without waiting, which fences are done. */
  public void poll() {
    fences.poll();
  }

  /** Waits for the commands so far. */
  public void drain() {
    await(fence());
  }

  /** Waits for a fence if there is one, and throws if the device has failed. */
  public void await(@Nullable Fence fence) {
    if (fence != null) {
      fence.await();
    }
    failure.check();
  }

  boolean isIdle() {
    return haveFinished(count);
  }

  Fences fences() {
    return fences;
  }

  /** Waits for the commands so far, although the device has failed. Its driver has not. */
  void drainDespiteFailure() {
    lock.lock();
    try (Marker end = queue.record()) {
      end.await();
    } catch (RuntimeException | Error e) {
      var _ = failure.report(e);
    } finally {
      lock.unlock();
    }
  }

  /** Releases the queue and its markers. Its work has finished, or the device has failed. */
  void close() {
    lock.lock();
    try {
      failure.release(queue);
    } finally {
      lock.unlock();
    }
    fences.abandon();
    timeline.gate().clear();
  }
}
