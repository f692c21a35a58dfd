package dev.ferry.runtime.memory;

import dev.ferry.DeviceException;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.MemoryStats;
import dev.ferry.runtime.order.Backoff;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Dependencies;
import dev.ferry.runtime.order.Failure;
import dev.ferry.runtime.order.Reclaimer;
import dev.ferry.spi.Driver;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** All the memory of one device: two pools for arrays, and two rings for staging. */
public final class Allocator {
  // Sixteen slots of 4 MiB keep staging within 64 MiB a device, unless more streams need it at
  // once.
  private static final long SLOT_BYTES = 4 << 20;
  private static final int PINNED_SLOTS = 12;
  private static final int SCRATCH_SLOTS = 4;

  private final DeviceInfo device;
  private final Blocks blocks;
  private final ReentrantLock growth = new ReentrantLock();
  private final Pool arrays;
  private final Pool pinnedArrays;
  private final ForeignArrays foreign;
  private final StagingRing staging;
  private final StagingRing scratch;
  private final List<Block> permanent = new ArrayList<>();
  private volatile @Nullable Block placeholder;

  /** The growth lock guards it. */
  private boolean closed;

  /** Starts with nothing allocated. */
  public Allocator(Driver driver, DeviceInfo device, DeviceOptions options, Failure failure) {
    this.device = device;
    blocks = new Blocks(driver, failure, device.toString());
    arrays = new Pool(Space.DEVICE, device, options, blocks, growth, this::retryAllocation);
    pinnedArrays = new Pool(Space.PINNED, device, options, blocks, growth, this::retryAllocation);
    foreign = new ForeignArrays(blocks, arrays, options);
    long slotBytes =
        Long.highestOneBit(
            Math.min(SLOT_BYTES, Math.min(device.maxAllocationBytes(), device.totalBytes() / 16)));
    staging = new StagingRing(blocks, Space.PINNED, PINNED_SLOTS, slotBytes);
    scratch = new StagingRing(blocks, Space.DEVICE, SCRATCH_SLOTS, slotBytes);
  }

  /** Returns the memory for a new array, or throws as MEM-2 says. */
  public Allocation allocate(Space space, long byteSize) {
    if (!FlightRecorder.isInitialized()) {
      return allocateArray(space, byteSize);
    }
    AllocationEvent event = new AllocationEvent();
    event.begin();
    Allocation allocation = allocateArray(space, byteSize);
    if (event.isEnabled()) {
      event.device = device.toString();
      event.pinned = space == Space.PINNED;
      event.bytes = byteSize;
      event.commit();
    }
    return allocation;
  }

  private Allocation allocateArray(Space space, long byteSize) {
    Allocation allocation =
        (space == Space.DEVICE ? arrays : pinnedArrays).allocate(byteSize, byteSize);
    if (!allocation.block().isAddressable() && !staging.isReady()) {
      prepareStaging(byteSize, allocation::close);
    }
    return allocation;
  }

  /** Does as {@link ForeignArrays#adopt} says, and gets ready for copies of the array. */
  public ForeignArrays.Adopted adopt(
      Object handle, long byteOffset, long byteSize, int elementBytes, Runnable release) {
    ForeignArrays.Adopted adopted =
        foreign.adopt(handle, byteOffset, byteSize, elementBytes, release);
    if (!adopted.allocation().block().isAddressable() && !staging.isReady()) {
      prepareStaging(byteSize, () -> foreign.disown(adopted.allocation()));
    }
    return adopted;
  }

  /** Does as {@link ForeignArrays#pin} says, and frees cached memory if the system has no room. */
  public Allocation pin(MemorySegment bytes) {
    return withRetries(() -> foreign.pin(bytes), this::retryAllocation);
  }

  /** Releases the closed adopted arrays whose work is done (ADOPT-2). */
  public void releaseAdopted() {
    foreign.releaseIdle();
  }

  /** Returns how many arrays were given a cached block. */
  public long hits() {
    return arrays.figures().hits() + pinnedArrays.figures().hits();
  }

  /** Returns how many arrays needed a new one. */
  public long misses() {
    return arrays.figures().misses() + pinnedArrays.figures().misses();
  }

  /** Gets the one slot that copies cannot do without, so that a shortage shows now (MEM-2). */
  private void prepareStaging(long byteSize, Runnable undo) {
    Supplier<Boolean> prepare = () -> whileGrowing(staging::prepare);
    while (true) {
      try {
        var _ = withRetries(prepare, this::retryAllocation);
        return;
      } catch (DeviceOutOfMemoryException e) {
        if (!tryHalvingSlots()) {
          // The figures leave out the array that is refused.
          undo.run();
          throw arrays.shortage(
              byteSize,
              "the driver cannot pin even %s bytes to stage copies through (%s)"
                  .formatted(staging.slotBytes(), e.getMessage()),
              e);
        }
      } catch (RuntimeException e) {
        undo.run();
        throw e;
      }
    }
  }

  private boolean tryHalvingSlots() {
    growth.lock();
    try {
      return staging.tryHalvingSlots();
    } finally {
      growth.unlock();
    }
  }

  /** Lets {@code step} allocate or free, and returns true, unless the device is closing. */
  private boolean whileGrowing(Runnable step) {
    growth.lock();
    try {
      if (!closed) {
        step.run();
      }
      return !closed;
    } finally {
      growth.unlock();
    }
  }

  /** Returns device memory for one operation's own use, if the limit and the driver have room. */
  public @Nullable Allocation tryTemporary(long byteSize) {
    try {
      return arrays.allocate(byteSize, 0);
    } catch (DeviceOutOfMemoryException e) {
      return null;
    }
  }

  /** Returns a real block to stand for empty arrays, which have none, in a native call. */
  public Block placeholder() {
    Block block = placeholder;
    return block != null ? block : withRetries(this::allocatePlaceholder, this::retry);
  }

  private synchronized Block allocatePlaceholder() {
    Block block = placeholder;
    if (block == null) {
      block = permanent(Space.DEVICE, 16);
      placeholder = block;
    }
    return block;
  }

  /**
   * Returns a block of the runtime's own, which is freed when the device closes. It never waits.
   */
  public synchronized Block permanent(Space space, long byteSize) {
    Block block = blocks.allocate(space, byteSize);
    permanent.add(block);
    return block;
  }

  /** Returns device memory outside the pools, for the caller to {@link #free}. It never waits. */
  public Block unpooled(long byteSize) {
    return blocks.allocate(Space.DEVICE, byteSize);
  }

  /** Has a block from {@link #unpooled} freed when the device closes. */
  public synchronized void keep(Block unpooled) {
    permanent.add(unpooled);
  }

  /** Frees a block from {@link #unpooled}, which no queued command uses. */
  public void free(Block unpooled) {
    blocks.free(unpooled);
  }

  /**
   * Lends a scratch slot of at least {@code byteSize} bytes to an operation that has no other way.
   *
   * @throws DeviceOutOfMemoryException if there is no room, even without the cached memory
   */
  public Slot lendWorkspace(Commands queue, long byteSize) {
    Slot slot = scratch.tryLendToQueue(queue, byteSize);
    return slot != null ? slot : retry(() -> scratch.lendOrGrow(queue, byteSize));
  }

  /** Returns the pinned slots through which plain host memory moves. */
  public StagingRing staging() {
    return staging;
  }

  /** Returns the slots of device memory through which overlapping and awkward copies move. */
  public StagingRing scratch() {
    return scratch;
  }

  /** Gives the driver every block that no open array has, after the work on it. */
  public void trim() {
    workOnCached().forEach(Dependencies::await);
    awaitSlots();
    freeIdle();
  }

  /** Gives the driver the idle memory beyond what the pools and rings usually keep. */
  public void freeExcess() {
    arrays.freeExcess();
    pinnedArrays.freeExcess();
    if (staging.hasExtras() || scratch.hasExtras()) {
      freeIdleSlots(PINNED_SLOTS, SCRATCH_SLOTS);
    }
  }

  /**
   * Does as {@link Reclaimer#retry} says. The caller may be in an operation that others follow, so
   * it waits only for work that is wholly queued.
   */
  public <R> R retry(Supplier<R> driverCall) {
    return retry(driverCall, Dependencies::areSubmitted);
  }

  /** Tries with what is idle, and then each time that some of the awaitable work has finished. */
  private <R> R retry(Supplier<R> driverCall, Predicate<Dependencies> isAwaitable) {
    List<Dependencies> work = new ArrayList<>(workOnCached());
    work.removeIf(isAwaitable.negate());
    while (true) {
      freeIdle();
      try {
        return driverCall.get();
      } catch (DeviceOutOfMemoryException e) {
        if (work.isEmpty()) {
          break;
        }
      }
      for (Backoff backoff = new Backoff(); !work.removeIf(Allocator::hasFinished); ) {
        blocks.failure().check();
        backoff.pause();
      }
    }
    awaitSlots();
    freeIdle();
    return driverCall.get();
  }

  private <R> R retryAllocation(Supplier<R> driverCall) {
    return retry(driverCall, _ -> true);
  }

  private static <R> R withRetries(Supplier<R> driverCall, Reclaimer reclaimer) {
    try {
      return driverCall.get();
    } catch (DeviceOutOfMemoryException firstTry) {
      return reclaimer.retry(driverCall);
    }
  }

  private static boolean hasFinished(Dependencies work) {
    work.nudge();
    return work.areDone();
  }

  private List<Dependencies> workOnCached() {
    List<Dependencies> work = new ArrayList<>(arrays.workOnCached());
    work.addAll(pinnedArrays.workOnCached());
    return work;
  }

  private void awaitSlots() {
    scratch.awaitReturned();
    staging.awaitReturned();
  }

  private void freeIdle() {
    arrays.freeIdle();
    pinnedArrays.freeIdle();
    freeIdleSlots(1, 0);
  }

  private void freeIdleSlots(int pinnedKept, int scratchKept) {
    blocks.failure().check();
    var _ =
        whileGrowing(
            () -> {
              staging.freeIdle(pinnedKept);
              scratch.freeIdle(scratchKept);
            });
  }

  /** Returns the figures now. */
  public MemoryStats stats() {
    arrays.freeExcess();
    pinnedArrays.freeExcess();
    OptionalLong freeBytes = freeBytes();
    Pool.Figures onDevice = arrays.figures();
    Pool.Figures pinned = pinnedArrays.figures();
    return new Stats(
        onDevice.used(),
        onDevice.reserved(),
        onDevice.peak(),
        pinned.used(),
        pinned.reserved(),
        freeBytes);
  }

  private OptionalLong freeBytes() {
    try {
      return blocks.failure().call(blocks.driver()::freeBytes);
    } catch (DeviceException failed) {
      return OptionalLong.empty();
    }
  }

  /** Closes and logs the arrays left open (LIFE-5), and waits for the work on every block. */
  public void closeArrays() {
    var _ =
        whileGrowing(
            () -> {
              closed = true;
              arrays.refuseMore();
              pinnedArrays.refuseMore();
            });
    List<Allocation> leftOpen = new ArrayList<>(arrays.closeArrays());
    leftOpen.addAll(pinnedArrays.closeArrays());
    leftOpen.addAll(foreign.closeArrays());
    if (!leftOpen.isEmpty()) {
      System.getLogger("dev.ferry").log(Level.WARNING, Reports.leaks(device.toString(), leftOpen));
    }
  }

  /** Frees everything, now unless a loan or a native call still holds it. No work is in flight. */
  public CompletableFuture<Void> freeAll() {
    return CompletableFuture.allOf(freeOwn(), foreign.releaseAll());
  }

  private synchronized CompletableFuture<Void> freeOwn() {
    staging.freeAll();
    scratch.freeAll();
    permanent.forEach(blocks::free);
    return CompletableFuture.allOf(arrays.freeAll(), pinnedArrays.freeAll());
  }

  private record Stats(
      long usedBytes,
      long reservedBytes,
      long peakBytes,
      long pinnedUsedBytes,
      long pinnedReservedBytes,
      OptionalLong freeBytes)
      implements MemoryStats {}
}
