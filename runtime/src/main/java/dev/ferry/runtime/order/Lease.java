package dev.ferry.runtime.order;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One array's use of a block. The block's {@link Hazards} outlive it, so that the pool can hand the
 * block on while work on it is still in flight. Such a lease may move to another block, once,
 * before it is first used.
 */
public abstract class Lease {
  private static final int FIXED = 0;
  private static final int LOOSE = 1;
  private static final int MOVING = 2;
  private static final AtomicIntegerFieldUpdater<Lease> PLACE =
      AtomicIntegerFieldUpdater.newUpdater(Lease.class, "place");

  private Hazards hazards;
  private final long byteSize;
  private volatile boolean open = true;

  /** Until this is {@link #FIXED} nobody has used the lease. That publishes the final block. */
  private volatile int place;

  /** The bytes from here on are still an earlier lease's, and not zeroed. The hazards guard it. */
  private long ownBytes;

  /** The latest loan. Any will do, since a loan knows whether it can be renewed. */
  private @Nullable LentRange lastLoan;

  /** Starts an open lease of the first {@code byteSize} bytes of a block. */
  protected Lease(Hazards hazards, long byteSize) {
    this.hazards = hazards;
    this.byteSize = byteSize;
  }

  /** Returns the array's label. */
  public abstract String name();

  /** Returns the array's size. */
  public final long byteSize() {
    return byteSize;
  }

  /** Returns whether operations can still claim the bytes. */
  public final boolean isOpen() {
    return open;
  }

  /** Returns whether the block may still change. */
  public final boolean mayMove() {
    return place != FIXED;
  }

  /** Lets the block change. It comes before any other thread has the lease. */
  protected final void allowMove() {
    PLACE.lazySet(this, LOOSE);
  }

  /** Fixes the block. A move that another thread has begun is a few assignments from its end. */
  protected final void stay() {
    while (mayMove() && !PLACE.compareAndSet(this, LOOSE, FIXED)) {
      Thread.onSpinWait();
    }
  }

  /** Returns whether the block may change now. If so, {@link #endMove} must follow at once. */
  protected final boolean beginMove() {
    return PLACE.compareAndSet(this, LOOSE, MOVING);
  }

  /** Fixes the lease on the block that has {@code hazards}. */
  protected final void endMove(Hazards hazards) {
    this.hazards = hazards;
    place = FIXED;
  }

  /** Returns whether all the work that earlier leases left on the block is {@code user}'s. */
  protected final boolean followsOnly(Sequence user) {
    return hazards.busyAtEnd == user && !hazards.sharedAtEnd;
  }

  /** Returns a sequence that may have had work on the block, to the caller that ended the lease. */
  public final @Nullable Sequence busyAtEnd() {
    return hazards.busyAtEnd;
  }

  /** Ends the lease, and returns false if it had ended already. */
  protected final boolean end() {
    hazards.lock();
    try {
      boolean wasOpen = open;
      open = false;
      if (wasOpen) {
        Track busy = hazards.unfinished(null);
        hazards.busyAtEnd = busy == null ? null : busy.sequence();
        hazards.sharedAtEnd = busy != null && hazards.unfinished(busy.sequence()) != null;
      }
      return wasOpen;
    } finally {
      hazards.unlock();
    }
  }

  /**
   * Keeps every operation off the block until {@link #leave}, and returns true, if the host may
   * touch the range right now. It is for an instant's work, where a claim would cost more.
   */
  public final boolean tryEnter(long from, long to, Use use) {
    if (mayMove()) {
      return false;
    }
    hazards.lock();
    if (open && to <= ownBytes && !hazards.conflicts(from, to, use)) {
      return true;
    }
    hazards.unlock();
    return false;
  }

  /** Undoes a successful {@link #tryEnter}. */
  public final void leave() {
    hazards.unlock();
  }

  /**
   * Lends a range, and adds the work that the borrower must wait for to {@code earlier}. It returns
   * null instead if the range has bytes and nothing has used, and so zeroed, them all yet. The
   * block is settled.
   */
  public final @Nullable LentRange tryLend(long from, long to, Use use, Dependencies earlier) {
    hazards.lock();
    try {
      checkUsable(from, to, use);
      if (from < to) {
        if (to > ownBytes) {
          return null;
        }
        hazards.collect(from, to, use, null, earlier);
      }
      LentRange loan = new LentRange(this, from, to, use);
      hazards.lend(loan);
      lastLoan = loan;
      return loan;
    } finally {
      hazards.unlock();
    }
  }

  /**
   * Returns the latest loan if it was of this range and for this use, so that it may be renewed.
   */
  public final @Nullable LentRange lastLoanOf(long from, long to, Use use) {
    LentRange last = lastLoan;
    return last != null && open && last.isOf(from, to, use) ? last : null;
  }

  /** Returns the end of the last open loan, or null, to the caller that ended the lease. */
  protected final @Nullable CompletableFuture<Void> whenReturned() {
    return hazards.whenReturned();
  }

  /** Says that the bytes are the array's from the start, and must not be zeroed. */
  protected final void keepContents() {
    ownBytes = byteSize;
  }

  /** Throws what a claim of the range would throw now. The block is settled. */
  public final void checkClaimable(long from, long to, Use use) {
    hazards.lock();
    try {
      checkUsable(from, to, use);
    } finally {
      hazards.unlock();
    }
  }

  /** Throws if the lease has ended, or the range is on loan. The hazards are locked. */
  final void checkUsable(long from, long to, Use use) {
    if (!open) {
      throw new IllegalStateException("Array '" + name() + "' is closed");
    }
    hazards.checkNotLent(from, to, use);
  }

  final Hazards hazards() {
    return hazards;
  }

  /** Returns how many bytes, from the first on, an operation has overwritten or zeroed. */
  final long ownBytes() {
    return ownBytes;
  }

  /** Says that an operation will overwrite or zero the bytes from there up to {@code end}. */
  final void ownUpTo(long end) {
    ownBytes = end;
  }
}
