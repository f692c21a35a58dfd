package dev.ferry.runtime.transfer;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.transfer.HeldCopies.Direction;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Sends a stream's held copies in as few driver calls as it can. Each way that is declined, or has
 * no room, leaves the next, and the last is one call for each run. The queue's lock guards it.
 */
final class Gathering {
  /** Gathering takes up to three calls, and the host's time. */
  static final int FEWEST_RUNS = 8;

  /** Copying a longer run twice takes about as long as the call that it saves. */
  private static final long LONGEST_RUN_BYTES = 8 << 10;

  /** A call for each stretch of the target is worth it if it stands for this many runs. */
  private static final int RUNS_A_STRETCH = 4;

  private static final int ALIGNMENT = 16;

  private final ScatterKernel kernel;
  private @Nullable Room room;
  private long usedBytes;
  private long lastUsedBytes;

  Gathering(ScatterKernel kernel) {
    this.kernel = kernel;
  }

  static long roomFor(int targets, int runs, long packedBytes) {
    return (long) runs * ScatterKernel.ENTRY_BYTES + packedBytes + (long) targets * ALIGNMENT;
  }

  boolean needsRoom(Direction direction, boolean isReadable) {
    return direction == Direction.UP ? isReadable : kernel.isReady();
  }

  /** Gives the copies that are held now their room, in place of any that they had. */
  void use(Room room) {
    this.room = room;
  }

  long roomBytes() {
    return room == null ? 0 : room.byteSize();
  }

  /** Returns how much room the last copies to use any took. */
  long lastUsedBytes() {
    return lastUsedBytes;
  }

  void leaveRoom() {
    lastUsedBytes = usedBytes > 0 ? usedBytes : lastUsedBytes;
    usedBytes = 0;
    room = null;
  }

  /** {@code isReadable} says whether the host may read the sources of uploads now. */
  void send(CommandQueue driver, Runs runs, Direction direction, boolean isReadable) {
    if (runs.size() >= FEWEST_RUNS && runs.trySort()) {
      runs.sendLongerThan(LONGEST_RUN_BYTES, driver);
      if (runs.size() >= FEWEST_RUNS
          && switch (direction) {
            case UP -> tryStrided(driver, runs) || (isReadable && tryUpload(driver, runs));
            case DOWN -> tryStrided(driver, runs) || tryDownload(driver, runs);
            case WITHIN -> tryWithin(driver, runs);
          }) {
        return;
      }
    }
    runs.sendLongerThan(0, driver);
  }

  private static boolean tryStrided(CommandQueue driver, Runs runs) {
    return tryStrided(driver, runs.source(0), runs.from(0), runs.sourceStride(), runs);
  }

  private static boolean tryStrided(
      CommandQueue driver, Block source, long from, long sourceStride, Runs runs) {
    long targetStride = sourceStride == 0 ? 0 : runs.targetStride();
    try {
      return targetStride != 0
          && driver.tryCopy(
              region(source, from, sourceStride, runs),
              region(runs.target(), runs.to(0), targetStride, runs));
    } catch (DeviceOutOfMemoryException e) {
      return false;
    }
  }

  private static Region region(Block block, long offset, long stride, Runs runs) {
    return new Region(
        block.memory(), offset, runs.bytes(0), new long[] {runs.size()}, new long[] {stride});
  }

  /** The host packs the runs. They cross as one piece, and go to their places on the device. */
  private boolean tryUpload(CommandQueue driver, Runs runs) {
    long tableBytes = ScatterKernel.tableBytes(runs);
    long byteSize = tableBytes + runs.byteSize();
    boolean isEven = isEven(runs);
    Room taken = isEven || kernel.isReadyFor(runs) ? tryTake(byteSize) : null;
    if (taken == null) {
      return false;
    }
    MemorySegment staging = taken.staging().segment();
    long packed = taken.offset() + tableBytes;
    long at = packed;
    for (int i = 0; i < runs.size(); i++) {
      MemorySegment.copy(runs.source(i).segment(), runs.from(i), staging, at, runs.bytes(i));
      at += runs.bytes(i);
    }
    if (isEven && tryUnpack(driver, taken.staging(), packed, runs)) {
      return true;
    }
    Block scratch = taken.scratch();
    if (!kernel.isReadyFor(runs) || scratch == null) {
      return false;
    }
    at = tableBytes;
    for (int i = 0; i < runs.size(); i++) {
      ScatterKernel.put(staging, taken.offset(), i, at, runs.to(i), runs.bytes(i));
      at += runs.bytes(i);
    }
    driver.copy(taken.staging().memory(), taken.offset(), scratch.memory(), 0, byteSize);
    return kernel.tryLaunch(driver, scratch, runs.size(), scratch, runs.target());
  }

  /**
   * The device packs the runs. The host cannot unpack them later, so the driver must be able to.
   */
  private boolean tryDownload(CommandQueue driver, Runs runs) {
    long tableBytes = ScatterKernel.tableBytes(runs);
    Room taken =
        runs.hasOneSource() && isEven(runs) && kernel.isReadyFor(runs)
            ? tryTake(tableBytes + runs.byteSize())
            : null;
    if (taken == null || !(taken.scratch() instanceof Block scratch)) {
      return false;
    }
    MemorySegment staging = taken.staging().segment();
    long at = tableBytes;
    for (int i = 0; i < runs.size(); i++) {
      ScatterKernel.put(staging, taken.offset(), i, runs.from(i), at, runs.bytes(i));
      at += runs.bytes(i);
    }
    driver.copy(taken.staging().memory(), taken.offset(), scratch.memory(), 0, tableBytes);
    return kernel.tryLaunch(driver, scratch, runs.size(), runs.source(0), scratch)
        && tryUnpack(driver, scratch, tableBytes, runs);
  }

  private boolean tryWithin(CommandQueue driver, Runs runs) {
    long tableBytes = ScatterKernel.tableBytes(runs);
    Room taken = kernel.isReadyFor(runs) ? tryTake(tableBytes) : null;
    if (taken == null || !(taken.scratch() instanceof Block scratch)) {
      return false;
    }
    MemorySegment staging = taken.staging().segment();
    for (int i = 0; i < runs.size(); i++) {
      ScatterKernel.put(staging, taken.offset(), i, runs.from(i), runs.to(i), runs.bytes(i));
    }
    driver.copy(taken.staging().memory(), taken.offset(), scratch.memory(), 0, tableBytes);
    return kernel.tryLaunch(driver, scratch, runs.size(), runs.source(0), runs.target());
  }

  /** Returns whether a few copies could take packed runs to their places, with no kernel. */
  private static boolean isEven(Runs runs) {
    return hasFewStretches(runs) || runs.targetStride() != 0;
  }

  private static boolean hasFewStretches(Runs runs) {
    return runs.stretches() * RUNS_A_STRETCH <= runs.size();
  }

  private static boolean tryUnpack(CommandQueue driver, Block packed, long offset, Runs runs) {
    if (!hasFewStretches(runs)) {
      return tryStrided(driver, packed, offset, runs.bytes(0), runs);
    }
    long from = offset;
    for (int first = 0, last = 0; last < runs.size(); last++) {
      if (runs.endsStretch(last)) {
        long bytes = runs.to(last) + runs.bytes(last) - runs.to(first);
        driver.copy(packed.memory(), from, runs.target().memory(), runs.to(first), bytes);
        from += bytes;
        first = last + 1;
      }
    }
    return true;
  }

  /** Returns a part of the room. Targets need their own staging, and take turns in the scratch. */
  private @Nullable Room tryTake(long byteSize) {
    if (room == null || byteSize > room.byteSize() - usedBytes) {
      return null;
    }
    Room part = new Room(room.staging(), room.offset() + usedBytes, byteSize, room.scratch());
    usedBytes += (byteSize + ALIGNMENT - 1) & -ALIGNMENT;
    return part;
  }
}
