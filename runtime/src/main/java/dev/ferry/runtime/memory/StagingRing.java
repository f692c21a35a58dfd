package dev.ferry.runtime.memory;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Fence;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A few equal buffers that a device's streams share, allocated as they are needed. Small uploads
 * fill one slot piece by piece, so they need no fence.
 *
 * <p>A stream that finds them all busy with other streams' work gets an extra slot, about as large
 * as it needs. It goes behind another stream only if the driver has no room for that (ORDER-3).
 *
 * <p>A caller who holds a slot may only try for another. Holders therefore wait for nothing but the
 * device, and waiting for a slot cannot deadlock.
 */
public final class StagingRing {
  /** Enough to keep the host and the device busy; the rest are left for other streams. */
  private static final int SLOTS_A_STREAM = 3;

  private static final long MIN_SLOT_BYTES = 64;
  private static final long MIN_EXTRA_BYTES = 64 << 10;
  private static final int ALIGNMENT = 64;

  /** How many extra slots a borrower asks the driver about before it gets a new one. */
  private static final int GLANCES = 4;

  /** How far a borrower will go when no slot is ready. Each goes as far as those before it. */
  private enum Patience {
    NONE,
    TAKE_AN_EXTRA,
    FOLLOW_OTHER_STREAMS,
    WAIT_FOR_BORROWERS
  }

  /** The commands that must finish before a slot is idle. */
  private record Busy(Commands user, long commands) {}

  private final Blocks blocks;
  private final Space space;
  private final int maxSlots;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition returned = lock.newCondition();
  private final List<Slot> slots = new ArrayList<>();
  private final ExtraSlots extras = new ExtraSlots();
  private volatile long slotBytes;
  private volatile boolean ready;
  private int growing;
  private long returns;

  StagingRing(Blocks blocks, Space space, int maxSlots, long slotBytes) {
    this.blocks = blocks;
    this.space = space;
    this.maxSlots = maxSlots;
    this.slotBytes = slotBytes;
  }

  /** Returns the size of a usual slot, a power of two. */
  public long slotBytes() {
    return slotBytes;
  }

  /** Returns whether the ring has a slot for good, which the methods that wait need. */
  public boolean isReady() {
    return ready;
  }

  /** Allocates the first slot, or throws the driver's shortage. It has one caller at a time. */
  void prepare() {
    if (!ready) {
      add(blocks.allocate(space, slotBytes)).close();
      ready = true;
    }
  }

  /** Lets {@link #prepare} ask for less, unless slots cannot be smaller. */
  boolean tryHalvingSlots() {
    if (!ready && slotBytes / 2 >= MIN_SLOT_BYTES) {
      slotBytes = slotBytes / 2;
      return true;
    }
    return ready;
  }

  /** Lends {@code byteSize} bytes that the host may write at once. */
  public Slot lendToHost(Commands queue, long byteSize) {
    return requireNonNull(lend(queue, byteSize, byteSize, Patience.WAIT_FOR_BORROWERS));
  }

  /** Lends as {@link #lendToHost} does, unless that would mean waiting for another stream. */
  public @Nullable Slot tryLendToHost(Commands queue, long byteSize) {
    return lend(queue, byteSize, byteSize, Patience.TAKE_AN_EXTRA);
  }

  /**
   * Lends a whole slot that the next command of {@code queue} may write. It holds {@code byteSize}
   * bytes, or {@link #slotBytes} if that is less.
   */
  public Slot lendToQueue(Commands queue, long byteSize) {
    return requireNonNull(lend(queue, byteSize, 0, Patience.WAIT_FOR_BORROWERS));
  }

  /** Lends as {@link #lendToQueue} does, unless every slot is lent and there is no memory. */
  public @Nullable Slot tryLendToQueue(Commands queue, long byteSize) {
    return lend(queue, byteSize, 0, Patience.FOLLOW_OTHER_STREAMS);
  }

  /** Lends as {@link #tryLendToQueue} does, but throws the driver's shortage in place of a null. */
  Slot lendOrGrow(Commands queue, long byteSize) {
    Slot slot = tryLendToQueue(queue, byteSize);
    return slot != null ? slot : handOver(newExtra(byteSize), queue, 0);
  }

  /** Lends one of the usual slots as {@link #lendToQueue} does, if one is to be had at once. */
  public @Nullable Slot tryLendSpare(Commands queue) {
    return lend(queue, slotBytes, 0, Patience.NONE);
  }

  /**
   * Lends {@code hostBytes} bytes that the host may write, or if that is 0 a whole slot for the
   * queue. It returns null where that would mean a wait, by the caller or by the queue.
   */
  public @Nullable Slot tryLendAtOnce(Commands queue, long hostBytes) {
    Slot slot = pickReady(queue, hostBytes);
    if (slot == null) {
      locked(() -> busy(slots)).forEach(StagingRing::ask);
      slot = pickReady(queue, hostBytes);
    }
    return slot == null ? null : handOver(slot, queue, hostBytes);
  }

  private @Nullable Slot pickReady(Commands queue, long hostBytes) {
    Slot slot = pick(queue, hostBytes, Patience.NONE);
    if (slot != null && !slot.isIdle() && !hasRoom(slot, queue, hostBytes)) {
      putBack(slot);
      return null;
    }
    return slot;
  }

  /** Lends a slot of which the host writes {@code hostBytes}, or the queue all if that is 0. */
  private @Nullable Slot lend(Commands queue, long byteSize, long hostBytes, Patience patience) {
    Slot slot = pick(queue, hostBytes, Patience.NONE);
    if (slot == null && patience != Patience.NONE) {
      slot = pickAmongBusy(queue, Math.min(byteSize, slotBytes), hostBytes, patience);
    }
    return slot == null ? null : handOver(slot, queue, hostBytes);
  }

  private Slot handOver(Slot slot, Commands queue, long hostBytes) {
    boolean appends = hostBytes > 0 && !slot.isIdle() && hasRoom(slot, queue, hostBytes);
    try {
      if (hostBytes > 0 && !appends) {
        slot.awaitIdle();
      } else if (slot.user != null && slot.user != queue) {
        Fence fence = slot.user.fenceAfter(slot.userCommands);
        if (fence != null) {
          queue.waitFor(fence);
        }
      }
    } catch (RuntimeException | Error e) {
      putBack(slot);
      throw e;
    }
    slot.user = queue;
    slot.offset = appends ? slot.end : 0;
    slot.end =
        hostBytes == 0
            ? slot.block().capacity()
            : (slot.offset + hostBytes + ALIGNMENT - 1) & -ALIGNMENT;
    return slot;
  }

  private static boolean hasRoom(Slot slot, Commands queue, long hostBytes) {
    return slot.user == queue
        && (hostBytes == 0 || hostBytes <= slot.block().capacity() - slot.end);
  }

  private @Nullable Slot pick(Commands queue, long hostBytes, Patience patience) {
    boolean mayGrow = true;
    lock.lock();
    try {
      while (true) {
        Slot idle = null;
        Slot oldestOwn = null;
        Slot oldest = null;
        int own = 0;
        for (Slot slot : slots) {
          if (slot.lent) {
            continue;
          } else if (hasRoom(slot, queue, hostBytes)) {
            return mark(slot);
          } else if (slot.isIdle()) {
            idle = slot;
          } else if (slot.user == queue) {
            own++;
            oldestOwn = older(oldestOwn, slot);
          }
          oldest = older(oldest, slot);
        }
        if (idle != null) {
          return mark(idle);
        } else if (mayGrow && own < SLOTS_A_STREAM && slots.size() + growing < maxSlots) {
          Slot added = tryGrow();
          if (added != null) {
            return added;
          }
          mayGrow = false;
        } else if (oldestOwn != null) {
          return mark(oldestOwn);
        } else if (oldest != null && patience.compareTo(Patience.FOLLOW_OTHER_STREAMS) >= 0) {
          return mark(oldest);
        } else if (patience == Patience.WAIT_FOR_BORROWERS) {
          returned.awaitUninterruptibly();
        } else {
          return null;
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /** Finds a slot when each of the usual ones is lent, or was last seen busy on another stream. */
  private @Nullable Slot pickAmongBusy(
      Commands queue, long byteSize, long hostBytes, Patience patience) {
    // A small upload would rather not have its caller wait, even for work that it must follow.
    if (hostBytes == 0 || hostBytes > MIN_EXTRA_BYTES) {
      Slot followed = locked(() -> takeFollowed(queue));
      if (followed != null) {
        return followed;
      }
    }
    Slot own = locked(() -> takeExtra(extras.of(queue), byteSize));
    if (own != null && (own.isIdle() || hasRoom(own, queue, hostBytes))) {
      return own;
    }
    long wanted = byteSize;
    if (own != null) {
      // Its stream is ahead of the device. With a slot of the usual size it waits for itself.
      if (own.block().capacity() >= slotBytes) {
        return own;
      }
      wanted = Math.min(slotBytes, 2 * own.block().capacity());
      putBack(own);
    }
    List<Slot> some = locked(() -> extras.some(GLANCES));
    locked(() -> busy(Iterables.concat(slots, some))).forEach(StagingRing::ask);
    Slot slot = pick(queue, hostBytes, Patience.NONE);
    if (slot == null) {
      slot = idleExtra(some, wanted);
    }
    if (slot == null) {
      slot = tryNewExtra(wanted);
    }
    return slot != null ? slot : pick(queue, hostBytes, patience);
  }

  /** Takes a slot whose commands the queue must wait for in any case. */
  private @Nullable Slot takeFollowed(Commands queue) {
    for (Slot slot : slots) {
      if (!slot.lent && slot.user != null && queue.follows(slot.user, slot.userCommands)) {
        return mark(slot);
      }
    }
    return null;
  }

  /** Takes the first idle one that is large enough, and frees idle ones that are not. */
  private @Nullable Slot idleExtra(List<Slot> some, long byteSize) {
    for (Slot slot : some) {
      if (locked(() -> !slot.lent && slot.isIdle() ? takeExtra(slot, 0) : null) != null) {
        if (slot.block().capacity() >= byteSize) {
          return slot;
        }
        blocks.free(slot.block());
      }
    }
    return null;
  }

  private @Nullable Slot takeExtra(@Nullable Slot slot, long byteSize) {
    if (slot == null || slot.block().capacity() < byteSize) {
      return null;
    }
    extras.remove(slot);
    return mark(slot);
  }

  private @Nullable Slot tryNewExtra(long byteSize) {
    try {
      return newExtra(byteSize);
    } catch (DeviceOutOfMemoryException e) {
      return null;
    }
  }

  private Slot newExtra(long byteSize) {
    long capacity = Long.highestOneBit(2 * Math.max(byteSize, MIN_EXTRA_BYTES) - 1);
    Slot slot = new Slot(this, blocks.allocate(space, Math.min(capacity, slotBytes)));
    slot.isExtra = true;
    return slot;
  }

  private static List<Busy> busy(Iterable<Slot> among) {
    List<Busy> busy = new ArrayList<>();
    for (Slot slot : among) {
      if (!slot.lent && slot.user != null && !slot.isIdle()) {
        busy.add(new Busy(slot.user, slot.userCommands));
      }
    }
    return busy;
  }

  private static void ask(Busy busy) {
    busy.user().askAbout(busy.commands());
  }

  private static Slot older(@Nullable Slot best, Slot slot) {
    return best == null || slot.returnedAt < best.returnedAt ? slot : best;
  }

  private static Slot mark(Slot slot) {
    slot.lent = true;
    return slot;
  }

  /** Adds a slot if the driver has room, with the ring unlocked meanwhile. */
  private @Nullable Slot tryGrow() {
    growing++;
    lock.unlock();
    try {
      return add(blocks.allocate(space, slotBytes));
    } catch (DeviceOutOfMemoryException e) {
      return null;
    } finally {
      lock.lock();
      growing--;
    }
  }

  private Slot add(Block block) {
    Slot slot = new Slot(this, block);
    var _ = locked(() -> slots.add(slot));
    return slot;
  }

  void takeBack(Slot slot) {
    slot.userCommands = slot.user == null ? 0 : slot.user.count();
    putBack(slot);
  }

  private void putBack(Slot slot) {
    lock.lock();
    try {
      slot.lent = false;
      slot.returnedAt = returns++;
      if (slot.isExtra) {
        extras.add(slot);
      }
      returned.signalAll();
    } finally {
      lock.unlock();
    }
  }

  /** Waits for the commands on the slots that are not lent. */
  void awaitReturned() {
    for (Busy busy : locked(() -> busy(Iterables.concat(slots, extras.all())))) {
      busy.user().await(busy.user().fenceAfter(busy.commands()));
    }
  }

  /** Frees the idle extra slots, and usual ones until {@code kept} are left. It does not wait. */
  void freeIdle(int kept) {
    locked(() -> removeIdle(kept)).forEach(slot -> blocks.free(slot.block()));
  }

  boolean hasExtras() {
    return locked(() -> !extras.isEmpty());
  }

  private List<Slot> removeIdle(int kept) {
    List<Slot> idle = new ArrayList<>();
    for (Slot slot : Iterables.concat(extras.all(), List.copyOf(slots))) {
      if (!slot.lent && slot.isIdle() && (slot.isExtra || slots.size() > kept)) {
        extras.remove(slot);
        slots.remove(slot);
        idle.add(mark(slot));
      }
    }
    return idle;
  }

  /** Frees every slot. No operation or command is in flight. */
  void freeAll() {
    for (Slot slot : locked(() -> Lists.newArrayList(Iterables.concat(slots, extras.all())))) {
      blocks.free(slot.block());
    }
  }

  private <R extends @Nullable Object> R locked(Supplier<R> step) {
    lock.lock();
    try {
      return step.get();
    } finally {
      lock.unlock();
    }
  }
}
