package dev.ferry.runtime.device;

import com.google.common.base.CharMatcher;
import dev.ferry.Capability;
import dev.ferry.DeviceException;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.Priority;
import dev.ferry.Profile;
import dev.ferry.runtime.memory.Allocator;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Failure;
import dev.ferry.runtime.order.Fence;
import dev.ferry.runtime.order.Timeline;
import dev.ferry.runtime.order.Timelines;
import dev.ferry.runtime.profile.Recorder;
import dev.ferry.runtime.transfer.ScatterKernel;
import dev.ferry.runtime.transfer.Transfers;
import dev.ferry.spi.Driver;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the operations on one device share, and the order in which it is all closed. */
public final class DeviceState {
  private static final int SIDE_TIMELINES_KEPT = 4;

  private final Driver driver;
  private final DeviceInfo info;
  private final boolean runsOnHost;
  private final Failure failure;
  private final Timelines timelines;
  private final Allocator allocator;
  private final Transfers transfers;
  private final KernelCache kernels;
  private final Resources resources = new Resources();
  private final AtomicReference<@Nullable Recorder> recorder = new AtomicReference<>();

  /** Shared by driver calls that neither a turn nor a claim protects from {@link #close}. */
  private final ReentrantReadWriteLock lifetime = new ReentrantReadWriteLock();

  private final Object closing = new Object();
  private volatile boolean closed;
  private final ArrayDeque<Timeline> idleSideTimelines = new ArrayDeque<>();
  private final Map<Object, CompletableFuture<Void>> holds = new ConcurrentHashMap<>();

  /** Takes over {@code driver}. */
  public DeviceState(Driver driver, DeviceInfo info, DeviceOptions options) {
    this.driver = driver;
    this.info = info;
    runsOnHost = driver.runsOnHost();
    failure = new Failure(info.toString());
    allocator = new Allocator(driver, info, options, failure);
    timelines = new Timelines(driver, failure, allocator::retry);
    kernels = new KernelCache(driver, failure);
    ScatterKernel scatter = new ScatterKernel(info, kernel -> kernels.get(kernel, this));
    transfers = new Transfers(allocator, runsOnHost, scatter);
  }

  /** Returns the device's description. */
  public DeviceInfo info() {
    return info;
  }

  /** Returns the device's failure, past or to come. */
  public Failure failure() {
    return failure;
  }

  /** Returns the device's timelines. */
  public Timelines timelines() {
    return timelines;
  }

  /** Returns the source of all its memory. */
  public Allocator allocator() {
    return allocator;
  }

  /** Returns the driver. */
  public Driver driver() {
    return driver;
  }

  /** Returns whether the driver runs Ferry's own code as its commands. */
  public boolean runsOnHost() {
    return runsOnHost;
  }

  /** Returns the ways to copy and fill the device's blocks. */
  public Transfers transfers() {
    return transfers;
  }

  /** Returns the compiled kernels. */
  public KernelCache kernels() {
    return kernels;
  }

  /** Returns the handles of native libraries. */
  public Resources resources() {
    return resources;
  }

  /** Returns the open profile, if there is one. */
  public @Nullable Recorder recorder() {
    return recorder.get();
  }

  /** Returns whether {@link #close} has begun. */
  public boolean isClosed() {
    return closed;
  }

  /** Throws if the device is closed. */
  public void checkOpen() {
    if (closed) {
      throw new IllegalStateException("Device " + info + " is closed");
    }
  }

  /** Throws if the device is closed or has failed. */
  public void checkAlive() {
    checkOpen();
    failure.check();
  }

  /** Throws unless this thread may queue, wait or allocate on the device. */
  public void checkUsable() {
    Callbacks.checkOutside();
    checkAlive();
  }

  /**
   * Returns the exception for a call on this device to throw. If it is another device that failed,
   * which the call knows as {@code other}, the message says so.
   */
  public DeviceException explain(DeviceException thrown, String other) {
    return failure.hasHappened() || thrown.device().isEmpty()
        ? thrown
        : new DeviceException(
            "%s. That is %s, not this one (%s), which is still usable."
                .formatted(
                    CharMatcher.is('.').trimTrailingFrom("" + thrown.getMessage()), other, info),
            thrown.getCause(),
            thrown.device().orElseThrow());
  }

  /** Throws unless the device has {@code capability}. */
  public void require(Capability capability) {
    if (!info.supports(capability)) {
      throw new UnsupportedOperationException(
          "Device %s lacks %s: %s"
              .formatted(info, capability, info.unsupportedReason(capability).orElseThrow()));
    }
  }

  /** Runs {@code call} on a live device, which cannot close meanwhile. */
  public <R> R whileAlive(Supplier<R> call) {
    checkAlive();
    return whileOpen(call);
  }

  /** Runs {@code call} on an open device, failed or not, which cannot close meanwhile. */
  public <R> R whileOpen(Supplier<R> call) {
    // Only close() takes the write lock, and never gives it back; tryLock does not queue behind it.
    if (!lifetime.readLock().tryLock()) {
      checkOpen();
    }
    try {
      checkOpen();
      return call.get();
    } finally {
      lifetime.readLock().unlock();
    }
  }

  /** Runs {@code step} on a live device, which cannot close meanwhile. */
  public void runWhileAlive(Runnable step) {
    whileAlive(
        () -> {
          step.run();
          return step;
        });
  }

  /** Keeps the driver open until the result is completed. The device cannot close meanwhile. */
  public CompletableFuture<Void> holdDriver() {
    CompletableFuture<Void> hold = new CompletableFuture<>();
    Object key = new Object();
    holds.put(key, hold);
    var _ = hold.thenRun(() -> holds.remove(key));
    return hold;
  }

  /** Gives commands to a queue that no stream or other caller has, and waits for them. */
  public void runAside(Consumer<Commands> work) {
    Timeline timeline = borrowSideTimeline();
    timeline.takeTurn();
    try {
      work.accept(timeline.commands());
    } finally {
      timeline.endTurn();
      drain(timeline);
      giveBack(timeline);
    }
  }

  /** The commands may reach the caller's memory or another device's, which outlive a failure. */
  private static void drain(Timeline timeline) {
    try {
      timeline.commands().drain();
    } catch (DeviceException e) {
      timeline.drainIfFailed();
      throw e;
    }
  }

  private Timeline borrowSideTimeline() {
    Timeline idle;
    synchronized (idleSideTimelines) {
      idle = idleSideTimelines.pollLast();
    }
    return idle != null ? idle : timelines.open("ferry", Priority.NORMAL);
  }

  private void giveBack(Timeline timeline) {
    synchronized (idleSideTimelines) {
      if (idleSideTimelines.size() < SIDE_TIMELINES_KEPT) {
        idleSideTimelines.add(timeline);
        return;
      }
    }
    timeline.end();
  }

  /** Starts a profile, of which there is one at a time. */
  public Profile startProfile() {
    Fence[] reached = new Fence[1];
    runAside(queue -> reached[0] = queue.timedFence());
    Recorder started =
        new Recorder(info.toString(), reached[0], self -> recorder.compareAndSet(self, null));
    if (!recorder.compareAndSet(null, started)) {
      throw new IllegalStateException("Device " + info + " already has an open profile");
    }
    return started;
  }

  /**
   * Waits for all work and frees everything, whether or not the device has failed (LIFE-5). {@code
   * whenIdle} runs after the queues are closed, and before the kernels and the memory are.
   */
  public void close(Runnable whenIdle) {
    synchronized (closing) {
      if (closed) {
        return;
      }
      closed = true;
      boolean failedBefore = failure.hasHappened();
      lifetime.writeLock().lock();
      allocator.closeArrays();
      timelines.endAll();
      if (!resources.isEmpty()) {
        failure.tolerate(() -> timelines.runNatively(resources::closeAll));
        resources.closeAll();
      }
      timelines.close();
      whenIdle.run();
      kernels.closeAll();
      CompletableFuture<Void> unheld =
          CompletableFuture.allOf(holds.values().toArray(CompletableFuture<?>[]::new));
      var _ = allocator.freeAll().runAfterBoth(unheld, () -> failure.release(driver));
      if (!failedBefore) {
        failure.first().ifPresent(this::logLateFailure);
      }
    }
  }

  private void logLateFailure(Exception cause) {
    System.getLogger("dev.ferry")
        .log(
            Level.WARNING,
            "Device " + info + " reported a failure while it was closing: " + cause.getMessage());
  }
}
