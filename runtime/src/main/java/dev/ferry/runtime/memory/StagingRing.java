package dev.ferry.runtime.memory;

import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Fence;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A few equal buffers that a device's streams share, allocated as they are needed. Small uploads
 * fill one slot piece by piece, so they need no fence.
 *
 * <p>A caller who holds a slot may only try for another. Holders therefore wait for nothing but the
 * device, and waiting for a slot cannot deadlock.
 */
public final class StagingRing {
  /** Enough to keep the host and the device busy; the rest are left for other streams. */
  private static final int SLOTS_A_STREAM = 3;

  private static final long MIN_SLOT_BYTES = 64;
  private static final int ALIGNMENT = 64;

  /** How far a borrower will go when no slot is ready. */
  private enum Patience {
    NONE,
    FOLLOW_OTHER_STREAMS,
    WAIT_FOR_BORROWERS
  }

  private final Blocks blocks;
  private final Space space;
  private final int maxSlots;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition returned = lock.newCondition();
  private final List<Slot> slots = new ArrayList<>();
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

  /** Returns the size of each slot, a power of two. */
  public long slotBytes() {
    return slotBytes;
  }

  /** Returns whether the ring has a slot for good, which the methods that wait need. */
  public boolean isReady() {
    return ready;
  }

  /** Allocates the first slot, smaller than usual if the driver is short of memory. */
  void prepare(Runnable reclaim) {
    while (!ready) {
      try {
        add(blocks.allocate(space, slotBytes)).close();
        ready = true;
      } catch (DeviceOutOfMemoryException e) {
        if (slotBytes / 2 < MIN_SLOT_BYTES) {
          throw new DeviceOutOfMemoryException(
              "Cannot pin even " + slotBytes + " bytes to stage copies through: " + e.getMessage(),
              e);
        }
        reclaim.run();
        slotBytes = slotBytes / 2;
      }
    }
  }

  /** Lends {@code byteSize} bytes that the host may write at once. */
  public Slot lendToHost(Commands queue, long byteSize) {
    return requireNonNull(lend(queue, byteSize, Patience.WAIT_FOR_BORROWERS));
  }

  /** Lends as {@link #lendToHost} does, unless other streams have all the slots. */
  public @Nullable Slot tryLendToHost(Commands queue, long byteSize) {
    return lend(queue, byteSize, Patience.NONE);
  }

  /** Lends a whole slot that the next command of {@code queue} may write. */
  public Slot lendToQueue(Commands queue) {
    return requireNonNull(lend(queue, 0, Patience.WAIT_FOR_BORROWERS));
  }

  /** Lends as {@link #lendToQueue} does, unless every slot is lent or there is no memory. */
  public @Nullable Slot tryLendToQueue(Commands queue) {
    return lend(queue, 0, Patience.FOLLOW_OTHER_STREAMS);
  }

  /** Lends as {@link #lendToQueue} does, unless that would mean following another stream. */
  public @Nullable Slot tryLendSpare(Commands queue) {
    return lend(queue, 0, Patience.NONE);
  }

  /** Lends a slot of which the host writes {@code hostBytes}, or the queue all if that is 0. */
  private @Nullable Slot lend(Commands queue, long hostBytes, Patience patience) {
    Slot slot = pick(queue, hostBytes, patience);
    if (slot == null) {
      return null;
    }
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
    slot.end = hostBytes == 0 ? slotBytes : (slot.offset + hostBytes + ALIGNMENT - 1) & -ALIGNMENT;
    return slot;
  }

  private boolean hasRoom(Slot slot, Commands queue, long hostBytes) {
    return slot.user == queue && (hostBytes == 0 || hostBytes <= slotBytes - slot.end);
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
        } else if (oldest != null && patience != Patience.NONE) {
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
    lock.lock();
    try {
      slots.add(slot);
    } finally {
      lock.unlock();
    }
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
      returned.signalAll();
    } finally {
      lock.unlock();
    }
  }

  /** Frees slots that are not lent, after their commands, until {@code kept} are left. */
  void shrinkTo(int kept) {
    for (Slot slot = removeSpare(kept); slot != null; slot = removeSpare(kept)) {
      try {
        slot.awaitIdle();
      } catch (RuntimeException failed) {
        // Commands may still be running, so only the device's close may free it.
        add(slot.block());
        throw failed;
      }
      blocks.free(slot.block());
    }
  }

  private @Nullable Slot removeSpare(int kept) {
    lock.lock();
    try {
      Slot spare =
          slots.size() > kept
              ? slots.stream().filter(slot -> !slot.lent).findFirst().orElse(null)
              : null;
      slots.remove(spare);
      return spare;
    } finally {
      lock.unlock();
    }
  }

  /** Frees every slot. No operation or command is in flight. */
  void freeAll() {
    slots.forEach(slot -> blocks.free(slot.block()));
    slots.clear();
  }
}
