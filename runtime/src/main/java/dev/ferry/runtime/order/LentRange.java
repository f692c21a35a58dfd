package dev.ferry.runtime.order;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that another library has for as long as it likes, so that nothing may wait for them. Giving
 * them back takes no lock: the next caller that locks the block's hazards drops the loan.
 *
 * <p>Until one does, nothing has claimed the block, so the same bytes can be lent again with no
 * lock and no wait. Each such time is a <i>round</i>, and a borrower can end only its own.
 */
public final class LentRange {
  /** The round of a loan that has just been made. */
  public static final long FIRST_ROUND = 0;

  /** What {@link #tryRenew} returns when it cannot. */
  public static final long NO_ROUND = -1;

  // The state is the round, which is a multiple of ROUND, plus one of the first three.
  private static final long OPEN = 0;
  private static final long HELD = 1;
  private static final long RETURNED = 2;
  private static final long ROUND = 4;
  private static final long RETIRED = -1;
  private static final AtomicLongFieldUpdater<LentRange> STATE =
      AtomicLongFieldUpdater.newUpdater(LentRange.class, "state");

  private final Lease lease;
  private final long from;
  private final long to;
  private final Use use;

  private volatile long state;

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

  boolean isOf(long start, long end, Use wanted) {
    return from == start && to == end && use == wanted;
  }

  /** Lends the bytes again and returns the new round, if they are back and nothing came between. */
  public long tryRenew() {
    long last = state;
    long round = last - RETURNED + ROUND;
    return isBack(last) && STATE.compareAndSet(this, last, round) ? round : NO_ROUND;
  }

  /** Returns true if the loan has ended for good, which it does now if the bytes are back. */
  boolean tryRetire() {
    long last = state;
    return last == RETIRED || (isBack(last) && STATE.compareAndSet(this, last, RETIRED));
  }

  private static boolean isBack(long state) {
    return (state & (ROUND - 1)) == RETURNED;
  }

  /** Makes {@link #tryGiveBack} fail from here on, or returns false if the round has ended. */
  public boolean hold(long round) {
    return STATE.compareAndSet(this, round + OPEN, round + HELD) || state == round + HELD;
  }

  /** Ends the round and returns true, unless it has ended or is held. */
  public boolean tryGiveBack(long round) {
    boolean ended = STATE.compareAndSet(this, round + OPEN, round + RETURNED);
    if (ended) {
      lease.hazards().noteReturn();
    }
    return ended;
  }

  /** Ends the open round, which is the caller's, and lets no other follow it. */
  public void giveBack() {
    state = RETIRED;
    lease.hazards().noteReturn();
  }

  /** Returns whether the round has ended. */
  public boolean isReturned(long round) {
    long now = state;
    return now != round + OPEN && now != round + HELD;
  }
}
