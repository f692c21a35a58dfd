package dev.ferry.runtime.order;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that another library has for as long as it likes, so that nothing may wait for them. Giving
 * them back takes no lock: the next caller that locks the block's hazards drops the loan.
 */
public final class LentRange {
  private static final int OPEN = 0;
  private static final int HELD = 1;
  private static final int RETURNED = 2;
  private static final AtomicIntegerFieldUpdater<LentRange> STATE =
      AtomicIntegerFieldUpdater.newUpdater(LentRange.class, "state");

  private final Lease lease;
  private final long from;
  private final long to;
  private final Use use;

  private volatile int state;

  /** The next loan of the same block. The block's hazards guard it. */
  @Nullable LentRange next;

  LentRange(Lease lease, long from, long to, Use use) {
    this.lease = lease;
    this.from = from;
    this.to = to;
    this.use = use;
  }

  /** Throws if a use of a range conflicts with this loan or a later one in its list (LOAN-2). */
  void checkFree(long start, long end, Use wanted) {
    for (LentRange loan = this; loan != null; loan = loan.next) {
      if (Math.max(start, loan.from) < Math.min(end, loan.to)
          && (wanted != Use.READ || loan.use != Use.READ)) {
        throw new IllegalStateException(
            "Bytes [%s, %s) of '%s' are on loan for %s, so [%s, %s) cannot be %s. Close the loan first"
                .formatted(
                    loan.from,
                    loan.to,
                    lease.name(),
                    loan.use == Use.READ ? "reading" : "writing",
                    start,
                    end,
                    wanted == Use.READ ? "read" : "written"));
      }
    }
  }

  /** Makes {@link #tryGiveBack} fail from here on, or returns false if the loan has ended. */
  public boolean hold() {
    return STATE.compareAndSet(this, OPEN, HELD) || state == HELD;
  }

  /** Ends the loan and returns true, unless it has ended or is held. */
  public boolean tryGiveBack() {
    boolean ended = STATE.compareAndSet(this, OPEN, RETURNED);
    if (ended) {
      lease.hazards().noteReturn();
    }
    return ended;
  }

  /** Ends the loan. */
  public void giveBack() {
    state = RETURNED;
    lease.hazards().noteReturn();
  }

  /** Returns whether the loan has ended. */
  public boolean isReturned() {
    return state == RETURNED;
  }
}
