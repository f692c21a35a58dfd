package dev.ferry.runtime.order;

import java.util.Arrays;
import java.util.Comparator;

/**
 * The ranges that one operation touches and, once it is registered, what it must wait for. A stream
 * reuses one, so that an operation allocates nothing.
 */
public final class Claim {
  /** What an operation owes the bytes of a new array that it is the first to use (ARRAY-3). */
  public enum Zeroing {
    /** Nothing: it is not the first. */
    NONE,
    /** It must zero them before it starts. */
    FIRST,
    /** It overwrites them, so it must zero them only if it does not get that far. */
    IF_ABANDONED
  }

  private static final class Range {
    Lease lease;
    long from;
    long to;
    Use use = Use.READ;
    Zeroing zeroing = Zeroing.NONE;
    long zeroFrom;

    Range(Lease lease) {
      this.lease = lease;
    }

    long lockOrder() {
      return lease.hazards().id();
    }
  }

  /** This many ranges are sorted as they are added, and more only when they are registered. */
  private static final int FEW = 32;

  /**
   * A new array may be overwritten from front to back in pieces of this size, and is then never
   * zeroed. Smaller pieces do not leave the rest to some later operation that others must wait for.
   */
  private static final long PIECE_BYTES = 64 << 20;

  private final Dependencies dependencies = new Dependencies();
  private Range[] ranges = new Range[2];
  private int size;
  private boolean mayRunOnHost;
  private boolean readsAreWritten;

  /** Forgets the last operation. */
  public void reset() {
    size = 0;
    mayRunOnHost = false;
    readsAreWritten = false;
    dependencies.clear();
  }

  /** Asks for the conflicts on the operation's own stream too, which the host must wait for. */
  public void allowHost() {
    mayRunOnHost = true;
  }

  /** Has registering find out {@link #readsAreWritten}. */
  public void askAboutReads() {
    readsAreWritten = true;
  }

  /** Returns whether it was asked and found that no unfinished work writes what is to be read. */
  public boolean readsAreWritten() {
    return readsAreWritten;
  }

  /** Adds a range, unless it is empty. */
  public void add(Lease lease, long from, long to, Use use) {
    if (from == to) {
      return;
    }
    if (size == ranges.length) {
      ranges = Arrays.copyOf(ranges, 2 * size);
    }
    Range range = ranges[size] == null ? new Range(lease) : ranges[size];
    range.lease = lease;
    range.from = from;
    range.to = to;
    range.use = use;
    range.zeroing = Zeroing.NONE;
    int place = size++;
    for (; place > 0 && size <= FEW && ranges[place - 1].lockOrder() > range.lockOrder(); place--) {
      ranges[place] = ranges[place - 1];
    }
    ranges[place] = range;
  }

  /** Returns the number of ranges. */
  public int size() {
    return size;
  }

  /** Returns the lease of one range. */
  public Lease lease(int index) {
    return ranges[index].lease;
  }

  /** Returns what the registered operation owes that lease. */
  public Zeroing zeroing(int index) {
    return ranges[index].zeroing;
  }

  /** Returns the first of the bytes for which it owes that. */
  public long zeroFrom(int index) {
    return ranges[index].zeroFrom;
  }

  /** Returns the end of those bytes. */
  public long zeroTo(int index) {
    return ranges[index].to;
  }

  /** Returns what the registered operation must wait for. */
  public Dependencies dependencies() {
    return dependencies;
  }

  /** Takes this operation's place among all others on its blocks, or throws and changes nothing. */
  void register(Sequence sequence, long operation) {
    if (size > FEW) {
      Arrays.sort(ranges, 0, size, Comparator.comparingLong(Range::lockOrder));
    }
    for (int i = 0; i < size; i++) {
      ranges[i].lease.hazards().lock();
    }
    try {
      for (int i = 0; i < size; i++) {
        Range range = ranges[i];
        range.lease.checkUsable(range.from, range.to, range.use);
      }
      for (int i = 0; i < size; i++) {
        Range range = ranges[i];
        boolean isFirstUse = range.to > range.lease.ownBytes();
        if (readsAreWritten && range.use == Use.READ) {
          readsAreWritten =
              !isFirstUse && !range.lease.hazards().conflicts(range.from, range.to, Use.READ);
        }
        if (isFirstUse) {
          planZeroing(range);
        }
        range
            .lease
            .hazards()
            .collect(range.from, range.to, range.use, mayRunOnHost ? null : sequence, dependencies);
      }
      for (int i = 0; i < size; i++) {
        Range range = ranges[i];
        range.lease.hazards().record(range.from, range.to, range.use, sequence, operation);
      }
    } finally {
      for (int i = 0; i < size; i++) {
        ranges[i].lease.hazards().unlock();
      }
    }
  }

  private void planZeroing(Range range) {
    Lease lease = range.lease;
    boolean covered =
        range.use == Use.OVERWRITE
            && range.from == lease.ownBytes()
            && (range.to == lease.byteSize() || range.to - range.from >= PIECE_BYTES);
    for (int i = 0; covered && i < size; i++) {
      covered = ranges[i] == range || ranges[i].lease != lease;
    }
    range.zeroing = covered ? Zeroing.IF_ABANDONED : Zeroing.FIRST;
    range.zeroFrom = lease.ownBytes();
    range.from = Math.min(range.from, range.zeroFrom);
    range.to = covered ? range.to : lease.byteSize();
    range.use = Use.WRITE;
    lease.ownUpTo(range.to);
  }
}
