package dev.ferry.runtime.memory;

import dev.ferry.DeviceException;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.MemoryStats;
import dev.ferry.runtime.order.Failure;
import dev.ferry.spi.Driver;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** All the memory of one device: two pools for arrays, and two rings for staging. */
public final class Allocator {
  // Sixteen slots of 4 MiB keep staging within 64 MiB a device.
  private static final long SLOT_BYTES = 4 << 20;
  private static final int PINNED_SLOTS = 12;
  private static final int SCRATCH_SLOTS = 4;

  private final DeviceInfo device;
  private final Blocks blocks;
  private final ReentrantLock growth = new ReentrantLock();
  private final Pool arrays;
  private final Pool pinnedArrays;
  private final StagingRing staging;
  private final StagingRing scratch;
  private @Nullable Block placeholder;

  /** Starts with nothing allocated. */
  public Allocator(Driver driver, DeviceInfo device, DeviceOptions options, Failure failure) {
    this.device = device;
    blocks = new Blocks(driver, failure);
    arrays = new Pool(Space.DEVICE, device, options, blocks, growth, this::trim);
    pinnedArrays = new Pool(Space.PINNED, device, options, blocks, growth, this::trim);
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
      prepareStaging(allocation);
    }
    return allocation;
  }

  /** Gets the one slot that copies cannot do without, so that a shortage shows now (MEM-2). */
  private void prepareStaging(Allocation first) {
    growth.lock();
    try {
      if (first.isOpen()) {
        staging.prepare(this::trim);
      }
    } catch (RuntimeException e) {
      first.close();
      throw e;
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
  public synchronized Block placeholder() {
    if (placeholder == null) {
      placeholder = blocks.allocate(Space.DEVICE, 16);
    }
    return placeholder;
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
    growth.lock();
    try {
      arrays.evictDownTo(0);
      pinnedArrays.evictDownTo(0);
      scratch.shrinkTo(0);
      staging.shrinkTo(1);
    } finally {
      growth.unlock();
    }
  }

  /** With pooling off, frees the blocks of closed arrays whose work is done. */
  public void freeIdleUnlessPooling() {
    arrays.freeIdleUnlessPooling();
    pinnedArrays.freeIdleUnlessPooling();
  }

  /** Returns the figures now. */
  public MemoryStats stats() {
    freeIdleUnlessPooling();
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
    List<Allocation> leftOpen = new ArrayList<>();
    growth.lock();
    try {
      leftOpen.addAll(arrays.closeArrays());
      leftOpen.addAll(pinnedArrays.closeArrays());
    } finally {
      growth.unlock();
    }
    if (!leftOpen.isEmpty()) {
      System.getLogger("dev.ferry").log(Level.WARNING, Reports.leaks(device.toString(), leftOpen));
    }
  }

  /** Frees everything, now unless a native call still holds a segment. No work is in flight. */
  public synchronized CompletableFuture<Void> freeAll() {
    staging.freeAll();
    scratch.freeAll();
    if (placeholder != null) {
      blocks.free(placeholder);
    }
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
