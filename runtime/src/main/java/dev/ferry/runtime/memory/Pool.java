package dev.ferry.runtime.memory;

import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.runtime.memory.BlockCache.Sighting;
import dev.ferry.runtime.order.Backoff;
import dev.ferry.runtime.order.Dependencies;
import dev.ferry.runtime.order.Reclaimer;
import dev.ferry.runtime.order.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The arrays of one space, their limit (MEM-1), and the cache of their blocks. Its monitor is held
 * only for bookkeeping, and the device's growth lock while blocks are allocated or freed. Nobody
 * waits for work while holding either.
 */
final class Pool {
  /** The cache keeps this much, or as much as the arrays had at their peak. */
  private static final long CACHE_FLOOR = 256L << 20;

  /**
   * Busy blocks may fill the cache this many times over before new work is put behind theirs. A
   * loop over several streams that runs ahead of the device would otherwise take all memory.
   */
  private static final int BUSY_OVERDRAFT = 4;

  /** How many busy blocks a call asks the driver about in passing. */
  private static final int GLANCES = 4;

  /** A pool's figures at one moment. */
  record Figures(long used, long reserved, long peak, long hits, long misses) {}

  private final Space space;
  private final DeviceInfo device;
  private final DeviceOptions options;
  private final long limit;
  private final Blocks blocks;
  private final ReentrantLock growth;
  private final Reclaimer reclaimer;
  private final BlockCache cache;
  private final OpenArrays open = new OpenArrays();
  private final Set<Block> owned = new HashSet<>();
  private final Map<Block, CompletableFuture<Void>> lateReturns = new HashMap<>();
  private long used;
  private long reserved;
  private long peak;
  private long hits;
  private long misses;
  private boolean closed;

  Pool(
      Space space,
      DeviceInfo device,
      DeviceOptions options,
      Blocks blocks,
      ReentrantLock growth,
      Reclaimer reclaimer) {
    this.space = space;
    this.device = device;
    this.options = options;
    this.blocks = blocks;
    this.growth = growth;
    this.reclaimer = reclaimer;
    cache = new BlockCache(options);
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
      Block block = byteSize == 0 ? Block.empty(space) : cache.take(capacity);
      if (block != null) {
        hits += Long.signum(chargedBytes);
        return lease(block, byteSize, chargedBytes, origin);
      }
    }
    return growWithRetries(
        byteSize, capacity, block -> lease(block, byteSize, chargedBytes, origin));
  }

  private Allocation growWithRetries(
      long byteSize, long capacity, Function<Block, Allocation> lease) {
    try {
      return grow(byteSize, capacity, lease);
    } catch (DeviceOutOfMemoryException firstTry) {
      synchronized (this) {
        checkRoom(byteSize);
      }
    }
    try {
      return reclaimer.retry(() -> grow(byteSize, byteSize, lease));
    } catch (DeviceOutOfMemoryException e) {
      throw e.requestedBytes().isPresent()
          ? e
          : shortage(byteSize, "the driver has no room (" + e.getMessage() + ")", e);
    }
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("Device " + device + " is closed");
    }
  }

  private void checkRoom(long byteSize) {
    checkOpen();
    if (byteSize > device.maxAllocationBytes()) {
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
    if (chargedBytes > 0) {
      open.add(allocation);
    }
    used += chargedBytes;
    peak = Math.max(peak, used);
    return allocation;
  }

  /** Leases a new block. It waits for work only if the limit leaves no other way. */
  private Allocation grow(long byteSize, long capacity, Function<Block, Allocation> lease) {
    Backoff backoff = new Backoff();
    while (true) {
      growth.lock();
      try {
        if (makeRoom(byteSize, capacity)) {
          return leaseNew(newBlock(capacity), byteSize, lease);
        }
      } finally {
        growth.unlock();
      }
      if (!review(allBusy())) {
        backoff.pause();
      }
    }
  }

  private synchronized Allocation leaseNew(
      Block block, long byteSize, Function<Block, Allocation> lease) {
    try {
      checkRoom(byteSize);
    } catch (RuntimeException lostRace) {
      cache.add(block);
      throw lostRace;
    }
    Allocation allocation = lease.apply(block);
    misses += Long.signum(allocation.chargedBytes());
    return allocation;
  }

  /** Frees idle blocks, and returns whether the rest leave room for an array within the limit. */
  private boolean makeRoom(long byteSize, long capacity) {
    long room;
    long wanted;
    synchronized (this) {
      checkRoom(byteSize);
      room = limit - used - byteSize;
      // The new block will come back to the cache, and freeing is better done here than in close.
      wanted = Math.min(room, cacheBound(Math.max(peak, used + byteSize)) - capacity);
    }
    freeIdleDownTo(wanted);
    return cachedBytes() <= room;
  }

  /** Returns what the cache may keep. The eighth is for rounding. */
  private long cacheBound(long peakBytes) {
    return options.usesPool() ? Math.max(CACHE_FLOOR, peakBytes + peakBytes / 8) : 0;
  }

  /** The caller holds the growth lock. */
  private Block newBlock(long capacity) {
    synchronized (this) {
      checkOpen();
    }
    Block block = blocks.allocate(space, capacity);
    synchronized (this) {
      owned.add(block);
      reserved += block.capacity();
    }
    return block;
  }

  /** Returns the exception for a request that cannot be met, with this pool's figures. */
  synchronized DeviceOutOfMemoryException shortage(
      long byteSize, String reason, @Nullable Throwable cause) {
    return new DeviceOutOfMemoryException(
        "Cannot allocate %s of %s memory on %s: %s, and %s are in use.%s"
            .formatted(
                Reports.size(byteSize),
                space,
                device,
                reason,
                Reports.size(used),
                Reports.largest(open)),
        cause,
        byteSize,
        used,
        limit);
  }

  /**
   * Chooses the block of an array that was given a busy one, now that its first user is known. If
   * the work on it is another sequence's, the array moves to a block that holds nothing up
   * (ORDER-3).
   */
  void settle(Allocation allocation, Sequence firstUser) {
    Block first = allocation.block();
    Sequence other = first.hazards().askWhoIsBusy(firstUser);
    if (other == null) {
      return;
    }
    growth.lock();
    try {
      Block better = blockFor(firstUser, first.capacity());
      synchronized (this) {
        if (better != null
            && better.isAddressable() == first.isAddressable()
            && allocation.tryMoveTo(better)) {
          cache(first, other);
        } else if (better != null) {
          cache.add(better);
        }
      }
    } finally {
      growth.unlock();
    }
  }

  /** Returns a block on which no other sequence has work, if there is one or room for one. */
  private @Nullable Block blockFor(Sequence user, long capacity) {
    Block own = take(capacity, user);
    if (own != null) {
      Sequence other = own.hazards().askWhoIsBusy(user);
      if (other == null) {
        return own;
      }
      cache(own, other);
    }
    Block idle = take(capacity, null);
    if (idle == null && review(someBusy(capacity))) {
      idle = take(capacity, null);
    }
    return idle != null ? idle : tryExtraBlock(capacity);
  }

  private @Nullable Block tryExtraBlock(long capacity) {
    long room;
    synchronized (this) {
      room = Math.min(limit - used, BUSY_OVERDRAFT * cacheBound(peak)) - capacity;
    }
    if (room < 0) {
      return null;
    }
    freeIdleDownTo(room);
    try {
      return cachedBytes() <= room ? newBlock(capacity) : null;
    } catch (DeviceOutOfMemoryException e) {
      long before = cachedBytes();
      freeIdleDownTo(0);
      return cachedBytes() < before ? tryExtraBlock(capacity) : null;
    }
  }

  /** Takes a closed array's block: at once, or when a loan or a native call lets go of it. */
  void takeBack(Allocation allocation, @Nullable CompletableFuture<Void> released) {
    Block block = allocation.block();
    Sequence busyWith = allocation.busyAtEnd();
    synchronized (this) {
      if (allocation.chargedBytes() > 0) {
        open.remove(allocation);
      }
      used -= allocation.chargedBytes();
      if (block.capacity() == 0) {
        return;
      } else if (released != null) {
        lateReturns.put(block, released);
        var _ = released.thenRun(() -> cacheLate(block, busyWith));
      } else {
        block.busyWith = busyWith;
        cache.add(block);
      }
      if (cache.bytes() <= cacheBound(peak)) {
        return;
      }
    }
    freeExcess();
  }

  private synchronized void cacheLate(Block block, @Nullable Sequence busyWith) {
    lateReturns.remove(block);
    cache(block, busyWith);
  }

  private synchronized void cache(Block block, @Nullable Sequence busyWith) {
    block.busyWith = busyWith;
    cache.add(block);
  }

  /** Frees what the cache holds beyond its bound, as far as the work on it is done. */
  void freeExcess() {
    long bound;
    synchronized (this) {
      bound = cacheBound(peak);
    }
    blocks.failure().tolerate(() -> freeIdleDownTo(bound));
  }

  /** Frees every cached block whose work is done. */
  void freeIdle() {
    var _ = review(allBusy());
    freeIdleDownTo(0);
  }

  /** Returns the work on each cached block that may not have finished. */
  List<Dependencies> workOnCached() {
    return allBusy().stream().map(busy -> busy.block().hazards().outstanding()).toList();
  }

  private void freeIdleDownTo(long bytes) {
    boolean progress = true;
    while (progress && cachedBytes() > Math.max(0, bytes)) {
      progress = freeOldestIdle() || review(someBusy());
    }
  }

  private boolean freeOldestIdle() {
    growth.lock();
    try {
      // A failure ends operations whose commands may still run, so then only close frees a block.
      blocks.failure().check();
      Block block;
      synchronized (this) {
        block = closed ? null : cache.takeOldestIdle();
      }
      if (block != null) {
        free(block);
      }
      return block != null;
    } finally {
      growth.unlock();
    }
  }

  /** Asks the driver about busy blocks, and returns whether any has become idle. */
  private boolean review(List<Sighting> busy) {
    boolean anyIdle = false;
    for (Sighting sighting : busy) {
      Sequence user = sighting.block().hazards().askWhoIsBusy(null);
      anyIdle |= user == null;
      synchronized (this) {
        cache.reshelve(sighting, user);
      }
    }
    return anyIdle;
  }

  private synchronized long cachedBytes() {
    return closed ? 0 : cache.bytes();
  }

  private synchronized @Nullable Block take(long capacity, @Nullable Sequence user) {
    return cache.take(capacity, user);
  }

  private synchronized List<Sighting> someBusy() {
    return cache.someBusy(GLANCES);
  }

  private synchronized List<Sighting> someBusy(long capacity) {
    return cache.someBusy(GLANCES, capacity);
  }

  private synchronized List<Sighting> allBusy() {
    return closed ? List.of() : cache.allBusy();
  }

  private void free(Block block) {
    blocks.free(block);
    synchronized (this) {
      owned.remove(block);
      reserved -= block.capacity();
    }
  }

  synchronized Figures figures() {
    return new Figures(used, reserved, peak, hits, misses);
  }

  /** Refuses new arrays and blocks from here on. The caller holds the growth lock. */
  synchronized void refuseMore() {
    closed = true;
  }

  /** Closes the open arrays and returns them, and waits for the work on every block. */
  List<Allocation> closeArrays() {
    List<Allocation> leftOpen = openArrays();
    leftOpen.forEach(Allocation::close);
    // Another thread may be halfway through closing one, with its segment not yet ended.
    for (Backoff backoff = new Backoff(); !openArrays().isEmpty(); ) {
      backoff.pause();
    }
    ownedBlocks().forEach(block -> block.hazards().outstanding().awaitUnlessFailed());
    return leftOpen;
  }

  private synchronized List<Allocation> openArrays() {
    return open.all();
  }

  private synchronized List<Block> ownedBlocks() {
    return new ArrayList<>(owned);
  }

  /** Frees every block, now unless a loan or a native call still holds it. No work is in flight. */
  CompletableFuture<Void> freeAll() {
    Map<Block, CompletableFuture<Void>> late;
    synchronized (this) {
      late = Map.copyOf(lateReturns);
    }
    CompletableFuture<Void> now = CompletableFuture.completedFuture(null);
    return CompletableFuture.allOf(
        ownedBlocks().stream()
            .map(block -> late.getOrDefault(block, now).thenRun(() -> free(block)))
            .toArray(CompletableFuture<?>[]::new));
  }
}
