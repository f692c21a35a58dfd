package dev.ferry.runtime.memory;

import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.runtime.order.Background;
import dev.ferry.runtime.order.Backoff;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.order.Failure;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A device's arrays in memory that is not Ferry's, from their adoption or pinning to their release
 * (ADOPT-2). Its monitor is held only for bookkeeping. One thread, which runs only while closed
 * arrays have work on them, asks the driver about that work.
 */
public final class ForeignArrays {
  /** An adopted array's block, and where in it the first element lies. */
  public record Adopted(Allocation allocation, long byteOffset) {}

  private final Blocks blocks;
  private final Failure failure;
  private final Pool pool;
  private final DeviceOptions options;
  private final Set<ForeignAllocation> unreleased = new LinkedHashSet<>();

  /** The closed ones that no loan holds. Whoever takes one out releases it. */
  private final Set<ForeignAllocation> closed = new LinkedHashSet<>();

  /** Held while the driver is asked about closed arrays, and while those are released. */
  private final ReentrantLock sweeping = new ReentrantLock();

  private boolean isWatched;
  private boolean deviceIsClosing;
  private boolean workHasEnded;

  ForeignArrays(Blocks blocks, Pool pool, DeviceOptions options) {
    this.blocks = blocks;
    this.pool = pool;
    this.options = options;
    failure = blocks.failure();
  }

  /** Adopts bytes for elements of one size, on a device that cannot close meanwhile. */
  public Adopted adopt(
      Object handle, long byteOffset, long byteSize, int elementBytes, Runnable release) {
    if (byteSize == 0) {
      return new Adopted(add(Block.empty(Space.DEVICE), handle, release), 0);
    }
    Region bytes = ask("adopt", () -> blocks.driver().adopt(handle, byteOffset, byteSize));
    long start = bytes.byteOffset();
    if (start % elementBytes != 0) {
      failure.release(bytes.memory());
      throw new IllegalArgumentException(
          "Elements of %s bytes must start at a multiple of that, but this memory starts %s past one"
              .formatted(elementBytes, start % elementBytes));
    }
    Block block = track(Space.DEVICE, bytes.memory(), start, start + byteSize);
    return new Adopted(add(block, handle, release), start);
  }

  /** Pins a native segment, on a device that cannot close meanwhile. */
  public Allocation pin(MemorySegment callers) {
    if (callers.byteSize() == 0) {
      return add(Block.empty(Space.PINNED), callers, () -> {});
    }
    MemorySegment any = MemorySegment.ofAddress(callers.address()).reinterpret(callers.byteSize());
    MemorySegment bytes = callers.isReadOnly() ? any.asReadOnly() : any;
    // The bytes are claimed first, because a driver may pin them twice, or refuse in its own words.
    List<TrackedBytes.Range> ranges =
        List.of(
            new TrackedBytes.Range(
                0, bytes.address(), bytes.address() + bytes.byteSize(), blocks.device()));
    TrackedBytes.addUntracked(ranges);
    try {
      Memory memory = ask("pin", () -> blocks.driver().pin(bytes));
      Block block = new Block(Space.PINNED, memory, bytes.byteSize(), bytes);
      block.ranges = ranges;
      return add(block, callers, () -> {});
    } catch (RuntimeException | Error e) {
      TrackedBytes.remove(ranges);
      throw e;
    }
  }

  private <R> R ask(String verb, Supplier<R> driverCall) {
    try {
      return driverCall.get();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Device %s cannot %s that memory: %s".formatted(blocks.device(), verb, e.getMessage()),
          e);
    } catch (UnsupportedOperationException e) {
      // A backend that offers every capability also offers those that came after it.
      throw new UnsupportedOperationException(
          "Device %s cannot %s memory: %s".formatted(blocks.device(), verb, e.getMessage()), e);
    } catch (DeviceOutOfMemoryException e) {
      throw e;
    } catch (RuntimeException | Error e) {
      throw failure.report(e);
    }
  }

  private Block track(Space space, Memory memory, long start, long end) {
    Block block = blocks.wrap(space, memory, start, end);
    try {
      TrackedBytes.addUntracked(block.ranges);
      return block;
    } catch (IllegalStateException e) {
      failure.release(memory);
      throw e;
    }
  }

  private synchronized Allocation add(Block block, Object handle, Runnable release) {
    Throwable origin = options.keepsAllocationStacks() ? new Throwable() : null;
    ForeignAllocation array = new ForeignAllocation(this, pool, block, handle, release, origin);
    unreleased.add(array);
    return array;
  }

  /** Undoes an adoption that the caller has not seen, so that its release never runs. */
  void disown(Allocation array) {
    synchronized (this) {
      unreleased.remove(array);
    }
    blocks.free(array.block());
  }

  /** Takes a closed adopted array: at once, or when its last loan is {@code returned}. */
  void takeBack(ForeignAllocation array, @Nullable CompletableFuture<Void> returned) {
    if (returned == null) {
      retire(array);
    } else {
      var _ = returned.thenRun(() -> retire(array));
    }
  }

  /** Takes a closed pinned array. The caller frees the memory next, so this waits (PIN-1). */
  void unpin(ForeignAllocation array) {
    array.block().hazards().outstanding().awaitDespiteFailure();
    if (failure.hasHappened()) {
      retire(array);
    } else {
      release(array);
    }
  }

  private void retire(ForeignAllocation array) {
    boolean isFree;
    synchronized (this) {
      isFree = workHasEnded;
      if (!isFree) {
        closed.add(array);
      }
    }
    if (isFree) {
      release(array);
      return;
    }
    if (sweeping.tryLock()) {
      try {
        releaseIfIdle(array);
      } finally {
        sweeping.unlock();
      }
    }
    if (startWatching()) {
      Background.THREADS.execute(this::watch);
    }
  }

  private synchronized boolean startWatching() {
    boolean start = !isWatched && isWorthAsking();
    isWatched |= start;
    return start;
  }

  private void watch() {
    Backoff backoff = new Backoff();
    do {
      backoff.pause();
      releaseIdle();
    } while (keepWatching());
  }

  private synchronized boolean keepWatching() {
    isWatched = isWorthAsking();
    return isWatched;
  }

  /** A failure ends operations whose commands may still run, so then only close releases. */
  private synchronized boolean isWorthAsking() {
    return !closed.isEmpty() && !deviceIsClosing && !failure.hasHappened();
  }

  /** Releases the closed arrays whose work is done, and waits for releases that have begun. */
  void releaseIdle() {
    sweeping.lock();
    try {
      snapshot(closed).forEach(this::releaseIfIdle);
    } finally {
      sweeping.unlock();
    }
  }

  private void releaseIfIdle(ForeignAllocation array) {
    failure.tolerate(
        () -> {
          if (isWorthAsking()
              && array.block().hazards().askWhoIsBusy(null) == null
              && take(array)) {
            release(array);
          }
        });
  }

  private synchronized boolean take(ForeignAllocation array) {
    return !failure.hasHappened() && closed.remove(array);
  }

  private void release(ForeignAllocation array) {
    array.forgetAddress();
    blocks.free(array.block());
    try {
      Callbacks.run("a release action", array::runRelease);
    } catch (RuntimeException | Error e) {
      System.getLogger("dev.ferry")
          .log(Level.WARNING, "The release action of '" + array.name() + "' threw", e);
    }
    synchronized (this) {
      unreleased.remove(array);
    }
    array.released().complete(null);
  }

  private synchronized List<ForeignAllocation> snapshot(Set<ForeignAllocation> arrays) {
    return List.copyOf(arrays);
  }

  /** Closes the open arrays and returns them, and waits for the work on all. */
  List<Allocation> closeArrays() {
    sweeping.lock();
    try {
      synchronized (this) {
        deviceIsClosing = true;
      }
    } finally {
      sweeping.unlock();
    }
    List<Allocation> leftOpen = new ArrayList<>();
    for (ForeignAllocation array : snapshot(unreleased)) {
      if (array.isOpen() && array.byteSize() > 0) {
        leftOpen.add(array);
      }
      array.close();
      array.block().hazards().outstanding().awaitUnlessFailed();
    }
    return leftOpen;
  }

  /** Releases every array, now unless a loan still holds it. No work is in flight. */
  CompletableFuture<Void> releaseAll() {
    List<ForeignAllocation> free;
    synchronized (this) {
      workHasEnded = true;
      free = List.copyOf(closed);
      closed.clear();
    }
    free.forEach(this::release);
    return CompletableFuture.allOf(
        snapshot(unreleased).stream()
            .map(ForeignAllocation::released)
            .toArray(CompletableFuture<?>[]::new));
  }
}
