package dev.ferry.runtime.order;

import org.jspecify.annotations.Nullable;

/** Bytes that another library has for as long as it likes, so that nothing may wait for them. */
public final class LentRange {
  private final Lease lease;
  private final long from;
  private final long to;
  private final Use use;

  /** The next loan of the same block. The block's hazards guard both links. */
  @Nullable LentRange next;

  @Nullable LentRange previous;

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

  /** Ends the loan. It is called once. */
  public void giveBack() {
    lease.hazards().giveBack(this);
  }
}
