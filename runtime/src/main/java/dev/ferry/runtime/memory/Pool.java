package dev.ferry.runtime.memory;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.runtime.order.Dependencies;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The arrays of one space, their limit (MEM-1), and the cache of their blocks. Its monitor is held
 * only for bookkeeping; calls to the driver, and waits, happen under the device's growth lock.
 */
final class Pool {
  /** The cache may hold this much, or as much as the arrays did at their peak. */
  private static final long CACHE_FLOOR = 256L << 20;

  /** A pool's figures at one moment. */
  record Figures(long used, long reserved, long peak) {}

  private final Space space;
  private final DeviceInfo device;
  private final DeviceOptions options;
  private final long limit;
  private final Blocks blocks;
  private final ReentrantLock growth;
  private final Runnable reclaimAll;

  private final BlockCache cache = new BlockCache();
  private final Set<Block> owned = new HashSet<>();
  private final List<CompletableFuture<Void>> lateReturns = new ArrayList<>();
  private long used;
  private long reserved;
  private long peak;
  private boolean closed;

  Pool(
      Space space,
      DeviceInfo device,
      DeviceOptions options,
      Blocks blocks,
      ReentrantLock growth,
      Runnable reclaimAll) {
    this.space = space;
    this.device = device;
    this.options = options;
    this.blocks = blocks;
    this.growth = growth;
    this.reclaimAll = reclaimAll;
    // Drivers that allocate lazily promise more than they have, so the total is a limit too.
    limit =
        space == Space.DEVICE
            ? Math.min(options.memoryLimit(), device.totalBytes())
            : options.pinnedLimit();
  }

  /** Returns an array's block, of which {@code chargedBytes} count as used. */
  Allocation allocate(long byteSize, long chargedBytes) {
    Throwable origin = options.keepsAllocationStacks() ? new Throwable() : null;
    long capacity =
        options.usesPool()
            ? BlockCache.capacityFor(byteSize, device.maxAllocationBytes())
            : byteSize;
    synchronized (this) {
      checkRoom(byteSize);
      Block block =
          byteSize == 0 ? Block.empty(space) : options.usesPool() ? cache.take(capacity) : null;
      if (block != null) {
        return lease(block, byteSize, chargedBytes, origin);
      }
    }
    growth.lock();
    try {
      Block block = grow(byteSize, capacity);
      synchronized (this) {
        owned.add(block);
        reserved += block.capacity();
        try {
          checkRoom(byteSize);
        } catch (RuntimeException lostRace) {
          cache.add(block);
          throw lostRace;
        }
        return lease(block, byteSize, chargedBytes, origin);
      }
    } finally {
      growth.unlock();
    }
  }

  private void checkRoom(long byteSize) {
    if (closed) {
      throw new IllegalStateException("Device " + device + " is closed");
    } else if (byteSize > device.maxAllocationBytes()) {
      throw shortage(
          byteSize, "the largest allocation is " + Reports.size(device.maxAllocationBytes()), null);
    } else if (byteSize > limit - used) {
      String bound =
          space == Space.DEVICE && limit == device.totalBytes()
              ? "the device has "
              : "the limit (" + space.limitProperty() + ") is ";
      throw shortage(byteSize, bound + Reports.size(limit), null);
    }
  }

  private Allocation lease(
      Block block, long byteSize, long chargedBytes, @Nullable Throwable origin) {
    Allocation allocation = new Allocation(this, block, byteSize, chargedBytes, origin);
    block.tenant = allocation;
    used += chargedBytes;
    peak = Math.max(peak, used);
    return allocation;
  }

  private Block grow(long byteSize, long capacity) {
    long allowance;
    synchronized (this) {
      checkRoom(byteSize);
      allowance = Math.min(limit - used - byteSize, Math.max(peak, CACHE_FLOOR));
    }
    freeIdleUnlessPooling();
    evictDownTo(allowance);
    try {
      return blocks.allocate(space, capacity);
    } catch (DeviceOutOfMemoryException firstTry) {
      reclaimAll.run();
    }
    try {
      return blocks.allocate(space, byteSize);
    } catch (DeviceOutOfMemoryException e) {
      throw shortage(byteSize, "the driver has no room (" + e.getMessage() + ")", e);
    }
  }

  private synchronized DeviceOutOfMemoryException shortage(
      long byteSize, String reason, @Nullable Throwable cause) {
    return new DeviceOutOfMemoryException(
        "Cannot allocate %s of %s memory on %s: %s, and %s are in use.%s"
            .formatted(
                Reports.size(byteSize),
                space,
                device,
                reason,
                Reports.size(used),
                Reports.largest(open())),
        cause);
  }

  /** Takes a closed array's block: at once, or when a native call has let go of its segment. */
  void takeBack(Allocation allocation, @Nullable CompletableFuture<Void> released) {
    Block block = allocation.block();
    synchronized (this) {
      used -= allocation.chargedBytes();
      block.tenant = null;
      if (released != null) {
        lateReturns.removeIf(CompletableFuture::isDone);
        lateReturns.add(released.thenRun(() -> cache(block)));
      } else if (block.capacity() > 0) {
        cache.add(block);
      }
    }
    freeIdleUnlessPooling();
  }

  private synchronized void cache(Block block) {
    cache.add(block);
  }

  /** With pooling off, frees the cached blocks whose work is done. It does not wait. */
  void freeIdleUnlessPooling() {
    if (!options.usesPool() && growth.tryLock()) {
      try {
        blocks.failure().tolerate(this::freeIdle);
      } finally {
        growth.unlock();
      }
    }
  }

  private void freeIdle() {
    boolean progress = true;
    while (progress) {
      progress = false;
      for (Block block : oldest()) {
        Dependencies work = block.hazards().outstanding();
        work.nudge();
        if (work.areDone() && uncache(block)) {
          freeFinished(block);
          progress = true;
        }
      }
    }
  }

  /** Frees the oldest cached blocks, after their work. The caller holds the growth lock. */
  void evictDownTo(long allowance) {
    while (cachedBytes() > allowance) {
      for (Block block : oldest()) {
        if (cachedBytes() > allowance && uncache(block)) {
          block.hazards().outstanding().await();
          freeFinished(block);
        }
      }
    }
  }

  private synchronized long cachedBytes() {
    return closed ? 0 : cache.bytes();
  }

  private synchronized List<Block> oldest() {
    return closed ? List.of() : cache.oldest();
  }

  private synchronized boolean uncache(Block block) {
    return cache.remove(block);
  }

  /** A failure ends operations whose commands may still run, so then only close frees a block. */
  private void freeFinished(Block block) {
    blocks.failure().check();
    free(block);
  }

  private void free(Block block) {
    blocks.free(block);
    synchronized (this) {
      owned.remove(block);
      reserved -= block.capacity();
    }
  }

  synchronized Figures figures() {
    return new Figures(used, reserved, peak);
  }

  private synchronized List<Allocation> open() {
    return owned.stream()
        .map(block -> block.tenant)
        .filter(Objects::nonNull)
        .filter(tenant -> tenant.chargedBytes() > 0)
        .toList();
  }

  /**
   * Refuses new arrays, closes the open ones and returns them, and waits for the work on every
   * block. The caller holds the growth lock.
   */
  List<Allocation> closeArrays() {
    List<Allocation> leftOpen;
    synchronized (this) {
      closed = true;
      leftOpen = open();
    }
    leftOpen.forEach(Allocation::close);
    // Another thread may be halfway through closing one, with its segment not yet ended.
    while (!open().isEmpty()) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofNanos(100_000));
    }
    ownedBlocks().forEach(block -> block.hazards().outstanding().awaitUnlessFailed());
    return leftOpen;
  }

  private synchronized List<Block> ownedBlocks() {
    return new ArrayList<>(owned);
  }

  /** Frees every block, now unless a native call still holds a segment. No work is in flight. */
  CompletableFuture<Void> freeAll() {
    CompletableFuture<?>[] late;
    synchronized (this) {
      late = lateReturns.toArray(CompletableFuture<?>[]::new);
    }
    return CompletableFuture.allOf(late).thenRun(() -> ownedBlocks().forEach(this::free));
  }
}
