package dev.ferry.runtime.order;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The unfinished reads and writes of one block, by sequence and range (ORDER-2, ORDER-3). */
public final class Hazards {
  /** Finished tracks of open streams are kept for reuse, up to this many. */
  private static final int IDLE_TRACKS = 4;

  private static final AtomicLong IDS = new AtomicLong();
  private static final Track[] NO_TRACKS = {};

  private record Track(Sequence sequence, RangeLog reads, RangeLog writes) {
    long latest(long from, long to, Use use) {
      long write = writes.latest(from, to);
      return use == Use.READ ? write : Math.max(write, reads.latest(from, to));
    }

    boolean isFinished() {
      return reads.isFinished() && writes.isFinished();
    }
  }

  private final long id = IDS.incrementAndGet();
  private final ReentrantLock lock = new ReentrantLock();
  private Track[] tracks = NO_TRACKS;
  private int size;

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

  boolean conflicts(long from, long to, Use use) {
    for (int i = 0; i < size; i++) {
      if (tracks[i].latest(from, to, use) > 0) {
        return true;
      }
    }
    return false;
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
  }

  void record(long from, long to, Use use, Sequence sequence, long operation) {
    Track track = trackOf(sequence);
    (use == Use.READ ? track.reads() : track.writes()).add(from, to, operation);
  }

  private Track trackOf(Sequence sequence) {
    for (int i = 0; i < size; i++) {
      if (tracks[i].sequence() == sequence) {
        return tracks[i];
      }
    }
    if (size == tracks.length) {
      tracks = Arrays.copyOf(tracks, Math.max(2, 2 * size));
    }
    Track track = new Track(sequence, new RangeLog(this, sequence), new RangeLog(this, sequence));
    tracks[size++] = track;
    return track;
  }
}
