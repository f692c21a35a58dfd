package dev.ferry.runtime.order;

/**
 * One array's use of a block. The block's {@link Hazards} outlive it, so that the pool can hand the
 * block on while work on it is still in flight.
 */
public abstract class Lease {
  private final Hazards hazards;
  private final long byteSize;
  private volatile boolean open = true;

  /** Whether the bytes are still an earlier lease's, and not yet zeroed. The hazards guard it. */
  private boolean fresh = true;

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

  /** Ends the lease, and returns false if it had ended already. */
  protected final boolean end() {
    hazards.lock();
    try {
      boolean wasOpen = open;
      open = false;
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
    hazards.lock();
    if (open && !fresh && !hazards.conflicts(from, to, use)) {
      return true;
    }
    hazards.unlock();
    return false;
  }

  /** Undoes a successful {@link #tryEnter}. */
  public final void leave() {
    hazards.unlock();
  }

  final Hazards hazards() {
    return hazards;
  }

  /** Returns true for the first use of the lease alone. */
  final boolean takeFirstUse() {
    boolean first = fresh;
    fresh = false;
    return first;
  }
}
