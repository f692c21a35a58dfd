package dev.ferry.runtime.order;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The unfinished reads and writes of one block, by sequence and range (ORDER-2, ORDER-3). */
public final class Hazards {
  /** Finished tracks of open streams are kept for reuse, up to this many. */
  private static final int IDLE_TRACKS = 4;

  /** This many tracks are each asked about every range. Any more join the crowd. */
  private static final int MAX_TRACKS = 8;

  private static final AtomicLong IDS = new AtomicLong();
  private static final Track[] NO_TRACKS = {};

  private final long id = IDS.incrementAndGet();
  private final ReentrantLock lock = new ReentrantLock();
  private Track[] tracks = NO_TRACKS;
  private int size;
  private @Nullable Crowd crowd;
  private @Nullable LentRange loans;

  /** Set when the lease ends with loans open, and completed when the last is given back. */
  private volatile @Nullable CompletableFuture<Void> returned;

  /** See {@link Lease#busyAtEnd}. It is kept here because a lease is made for every array. */
  @Nullable Sequence busyAtEnd;

  /** Whether a second sequence may have had work too. */
  boolean sharedAtEnd;

  /** Returns all the work on the block that may not have finished. */
  public Dependencies outstanding() {
    Dependencies dependencies = new Dependencies();
    lock();
    try {
      collect(0, Long.MAX_VALUE, Use.WRITE, null, dependencies);
    } finally {
      unlock();
    }
    return dependencies;
  }

  /**
   * Returns a sequence, other than {@code ignored}, that still has work on the block, or null. It
   * asks the driver, and does not wait.
   */
  public @Nullable Sequence askWhoIsBusy(@Nullable Sequence ignored) {
    while (true) {
      Track track;
      long operation;
      lock();
      try {
        track = unfinished(ignored);
        if (track == null) {
          return null;
        }
        operation = track.newestOperation();
      } finally {
        unlock();
      }
      track.sequence().nudge(operation);
      if (!track.sequence().isDone(operation)) {
        return track.sequence();
      }
    }
  }

  /** Returns a track that is not known to have finished, other than that of one sequence. */
  @Nullable Track unfinished(@Nullable Sequence ignored) {
    for (int i = size - 1; i >= 0; i--) {
      if (tracks[i].sequence() != ignored && !tracks[i].isFinished()) {
        return tracks[i];
      }
    }
    return crowd == null ? null : crowd.unfinished(ignored);
  }

  /** Returns this block's place in the order of locking, which is the same for all devices. */
  long id() {
    return id;
  }

  void lock() {
    lock.lock();
  }

  void unlock() {
    lock.unlock();
  }

  /** Throws if a use of the range conflicts with an open loan. */
  void checkNotLent(long from, long to, Use use) {
    if (loans != null && openLoans() instanceof LentRange first) {
      first.checkFree(from, to, use);
    }
  }

  /** Drops the loans that have ended, and returns the first of the rest. */
  private @Nullable LentRange openLoans() {
    LentRange open = null;
    for (LentRange loan = loans, next; loan != null; loan = next) {
      next = loan.next;
      if (!loan.tryRetire()) {
        loan.next = open;
        open = loan;
      }
    }
    loans = open;
    return open;
  }

  void lend(LentRange loan) {
    loan.next = loans;
    loans = loan;
  }

  /** Follows the end of a loan. Either this sees the future, or its maker sees that end. */
  void noteReturn() {
    if (returned == null) {
      return;
    }
    CompletableFuture<Void> waiting = null;
    lock();
    try {
      if (openLoans() == null) {
        waiting = returned;
        returned = null;
      }
    } finally {
      unlock();
    }
    if (waiting != null) {
      waiting.complete(null);
    }
  }

  /** Returns the end of the last loan, or null if there is none. The lease has ended. */
  @Nullable CompletableFuture<Void> whenReturned() {
    // No loan can have been added since this thread held the lock, so a null is final.
    if (loans == null) {
      return null;
    }
    lock();
    try {
      returned = new CompletableFuture<>();
      if (openLoans() == null) {
        returned = null;
      }
      return returned;
    } finally {
      unlock();
    }
  }

  boolean conflicts(long from, long to, Use use) {
    for (int i = 0; i < size; i++) {
      if (tracks[i].latest(from, to, use) > 0) {
        return true;
      }
    }
    if (crowd == null) {
      return false;
    }
    Dependencies found = new Dependencies();
    collect(from, to, use, null, found);
    return !found.isEmpty();
  }

  /** Adds the operations that a use of the range must follow, apart from those of one sequence. */
  void collect(long from, long to, Use use, @Nullable Sequence ignored, Dependencies into) {
    for (int i = size - 1; i >= 0; i--) {
      Track track = tracks[i];
      if (track.sequence() == ignored) {
        continue;
      }
      long operation = track.latest(from, to, use);
      if (operation > 0) {
        into.add(track.sequence(), operation);
      } else if ((size > IDLE_TRACKS || track.sequence().hasEnded()) && track.isFinished()) {
        tracks[i] = tracks[--size];
      }
    }
    if (crowd != null) {
      crowd.collect(from, to, use, ignored, into);
      if (crowd.isEmpty()) {
        crowd = null;
      }
    }
  }

  /** Adds a use by an operation that will follow all that {@link #collect} gave for it. */
  void record(long from, long to, Use use, Sequence sequence, long operation) {
    if (crowd != null) {
      crowd.noteFollowed(from, to, use, sequence);
    }
    Track track = trackOf(sequence);
    if (track != null) {
      track.add(from, to, use, operation);
      return;
    }
    if (crowd == null) {
      crowd = new Crowd();
    }
    crowd.record(this, from, to, use, sequence, operation);
  }

  /** Returns the sequence's track, or null if its place is in the crowd. */
  private @Nullable Track trackOf(Sequence sequence) {
    for (int i = 0; i < size; i++) {
      if (tracks[i].sequence() == sequence) {
        return tracks[i];
      }
    }
    if (size == MAX_TRACKS || (crowd != null && crowd.has(sequence))) {
      return null;
    }
    if (size == tracks.length) {
      tracks = Arrays.copyOf(tracks, Math.max(2, 2 * size));
    }
    Track track = new Track(this, sequence);
    tracks[size++] = track;
    return track;
  }
}
