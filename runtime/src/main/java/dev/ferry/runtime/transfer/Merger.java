package dev.ferry.runtime.transfer;

import static java.util.Objects.requireNonNull;

import dev.ferry.runtime.memory.Allocator;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.memory.Slot;
import dev.ferry.runtime.memory.StagingRing;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Gate;
import dev.ferry.runtime.order.HeldCommands;
import dev.ferry.runtime.order.Timeline;
import dev.ferry.runtime.transfer.HeldCopies.Direction;
import dev.ferry.spi.CommandQueue;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a stream's contiguous copies to hold back, so that they can share driver calls.
 * It holds those that come in a series: small, going the same way, and with nothing between them.
 * Only the holder of the stream's turn calls it.
 */
public final class Merger {
  /** Whether the host may read a copy's source before the queue gets to the copy. */
  public enum Source {
    /** No unfinished work writes it. */
    WRITTEN,
    /** Some may, or it is device memory. */
    PENDING
  }

  /** Above this, moving the bytes takes longer than the call. */
  private static final long SMALL_BYTES = 16 << 10;

  /** A lone copy, or a few, would gain nothing from being late. */
  private static final int SENT_AT_ONCE = 4;

  /** Enough to dwarf a call, and little enough that the device starts while the caller goes on. */
  private static final long HELD_BYTES = 256 << 10;

  private final Commands queue;
  private final Gate gate;
  private final Allocator allocator;
  private final ScatterKernel kernel;
  private @Nullable Held held;

  // The series so far, and its last copy.
  private long length;
  private long count;
  private Direction direction = Direction.UP;
  private @Nullable Block target;
  private long to;
  private long byteSize;

  Merger(Timeline timeline, Allocator allocator, ScatterKernel kernel) {
    queue = timeline.commands();
    gate = timeline.gate();
    this.allocator = allocator;
    this.kernel = kernel;
  }

  /**
   * Returns whether a contiguous copy may be held. Memory that the host can address on both sides
   * is left to the driver, which can copy it on the spot.
   */
  public static boolean suits(Block source, Block target, long byteSize) {
    return byteSize <= SMALL_BYTES && !(source.isAddressable() && target.isAddressable());
  }

  /** Returns whether {@link #upload} takes a contiguous copy of that size. */
  public boolean suitsUpload(long byteSize) {
    return byteSize <= Math.min(SMALL_BYTES, allocator.staging().slotBytes());
  }

  /** Takes plain bytes now, and queues their copy to a block that the host cannot address. */
  public void upload(MemorySegment source, long from, Block target, long to, long byteSize) {
    try (Slot slot = allocator.staging().lendToHost(queue, byteSize)) {
      MemorySegment.copy(source, from, slot.block().segment(), slot.offset(), byteSize);
      copy(slot.block(), slot.offset(), target, to, byteSize, Source.WRITTEN);
    }
  }

  /** Queues a copy that {@link #suits}, and whose sides do not overlap. */
  public void copy(Block source, long from, Block target, long to, long byteSize, Source state) {
    Direction way = Direction.of(source, target);
    boolean rewrites =
        target == this.target && to < this.to + this.byteSize && this.to < to + byteSize;
    length =
        queue.count() == count && way == direction && !rewrites && to <= Runs.MAX_OFFSET
            ? Math.min(length, queue.unfenced()) + 1
            : 1;
    direction = way;
    this.target = target;
    this.to = to;
    this.byteSize = byteSize;
    if (length <= SENT_AT_ONCE) {
      queue.copy(source.memory(), from, target.memory(), to, byteSize);
    } else {
      if (held == null) {
        held = new Held();
      }
      held.hold(source, from, state == Source.WRITTEN && isGateOpen());
    }
    count = queue.count();
  }

  /** An event holds back the host's reading too (ORDER-5). The driver is asked once a series. */
  private boolean isGateOpen() {
    return length == SENT_AT_ONCE + 1 ? gate.isOpen() : gate.isKnownToBeOpen();
  }

  /** The held copies, and the one that is on its way in. */
  private final class Held implements HeldCommands {
    private final StagingRing staging = allocator.staging();
    private final Gathering gathering = new Gathering(kernel);
    private final HeldCopies copies =
        new HeldCopies(gathering, Math.min(HELD_BYTES, staging.slotBytes() / 2));

    private @Nullable Block source;
    private long from;
    private boolean isReadable;
    private @Nullable Room room;

    /** The room to bring with the next copy. Sending cannot get any, as it may not wait. */
    private long wantedBytes;

    /** Whether the rings had no room, and are not to be asked again before these are sent. */
    private boolean wasRefused;

    void hold(Block source, long from, boolean isReadable) {
      this.source = source;
      this.from = from;
      this.isReadable = isReadable;
      if (wantedBytes == 0) {
        queue.hold(this);
      } else {
        holdWithRoom();
      }
    }

    private void holdWithRoom() {
      try (Slot pinned = staging.tryLendAtOnce(queue, wantedBytes);
          Slot scratch =
              pinned != null && kernel.isReady()
                  ? allocator.scratch().tryLendAtOnce(queue, 0)
                  : null) {
        if (pinned != null) {
          Block onDevice = scratch == null ? null : scratch.block();
          room = new Room(pinned.block(), pinned.offset(), wantedBytes, onDevice);
        }
        queue.hold(this);
      } finally {
        room = null;
      }
    }

    @Override
    public boolean takeNext(CommandQueue driver) {
      boolean isOnly =
          copies.add(driver, requireNonNull(source), from, requireNonNull(target), to, byteSize);
      if (!isReadable) {
        copies.keepFromHost();
      }
      if (room != null) {
        gathering.use(room);
      }
      long needed = copies.roomWanted();
      wasRefused = needed > 0 && (wasRefused || (wantedBytes > 0 && room == null));
      wantedBytes = needed == 0 || wasRefused ? 0 : nextRoom(needed);
      return isOnly;
    }

    /** Room for one more copy like the last is in hand before it comes. It doubles as it grows. */
    private long nextRoom(long needed) {
      long ahead = needed + Gathering.roomFor(1, 1, byteSize);
      long most =
          Math.min(
              staging.slotBytes(),
              Gathering.roomFor(HeldCopies.MAX_TARGETS, Runs.MAX_SIZE, HELD_BYTES));
      if (Math.min(ahead, most) <= gathering.roomBytes()) {
        return 0;
      }
      long last = gathering.lastUsedBytes();
      return Math.min(most, Math.max(2 * ahead, last + last / 8));
    }

    @Override
    public void send(CommandQueue driver) {
      copies.send(driver);
    }
  }
}
