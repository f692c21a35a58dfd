package dev.ferry.runtime.order;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The ranges of one block that one sequence has read, or written. Adding is an append, so work that
 * stays on one stream costs the same however many ranges are in flight; the entries are sorted into
 * an index only when somebody else asks. The block's lock guards it.
 */
final class RangeLog {
  /** An entry is a start, an end and an operation. */
  private static final int ENTRY = 3;

  /** A log up to this size is scanned, not indexed, and is not worth shrinking. */
  private static final int SMALL = 16 * ENTRY;

  private static final long[] NO_ENTRIES = {};

  private final Hazards block;
  private final Sequence sequence;

  // The newest entry stands apart, because most logs never have another.
  private long newestFrom;
  private long newestTo;
  private long newestOperation;

  private long low;
  private long high;
  private long[] older = NO_ENTRIES;
  private int end;
  private @Nullable RangeIndex index;
  private boolean grown;

  RangeLog(Hazards block, Sequence sequence) {
    this.block = block;
    this.sequence = sequence;
  }

  long newestOperation() {
    return newestOperation;
  }

  boolean isFinished() {
    return newestOperation <= sequence.completed();
  }

  void add(long from, long to, long operation) {
    if (isFinished()) {
      end = 0;
      index = null;
      low = from;
      high = to;
    } else {
      if (from > newestFrom || to < newestTo) {
        keepNewest();
      }
      low = Math.min(low, from);
      high = Math.max(high, to);
    }
    newestFrom = from;
    newestTo = to;
    newestOperation = operation;
  }

  private void keepNewest() {
    if (end == older.length) {
      makeRoom();
    }
    older[end] = newestFrom;
    older[end + 1] = newestTo;
    older[end + 2] = newestOperation;
    end += ENTRY;
  }

  private void makeRoom() {
    long completed = sequence.completed();
    int start = 0;
    while (start < end && older[start + 2] <= completed) {
      start += ENTRY;
    }
    end -= start;
    if (2 * end >= older.length) {
      older = Arrays.copyOfRange(older, start, start + Math.max(2 * ENTRY, 2 * older.length));
    } else {
      System.arraycopy(older, start, older, 0, end);
    }
    if (older.length > SMALL && !grown && sequence instanceof Timeline timeline) {
      grown = true;
      timeline.noteGrown(this);
    }
  }

  /** Gives back the room that a burst of work took, and returns true, once that work is done. */
  boolean shrinkIfFinished() {
    block.lock();
    try {
      if (isFinished()) {
        older = NO_ENTRIES;
        end = 0;
        index = null;
        grown = false;
      }
      return !grown;
    } finally {
      block.unlock();
    }
  }

  /** Returns the latest unfinished operation that touched the range, or 0. */
  long latest(long from, long to) {
    long completed = sequence.completed();
    if (newestOperation <= completed || to <= low || from >= high) {
      return 0;
    }
    if (from < newestTo && newestFrom < to) {
      return newestOperation;
    }
    if (end > SMALL) {
      moveToIndex(completed);
    }
    for (int at = end - ENTRY; at >= 0; at -= ENTRY) {
      if (from < older[at + 1] && older[at] < to) {
        return older[at + 2] > completed ? older[at + 2] : 0;
      }
    }
    return index == null ? 0 : index.latest(from, to, completed);
  }

  private void moveToIndex(long completed) {
    if (index == null) {
      index = new RangeIndex();
    }
    for (int at = 0; at < end; at += ENTRY) {
      if (older[at + 2] > completed) {
        index.put(older[at], older[at + 1], older[at + 2]);
      }
    }
    end = 0;
    index.dropFinished(completed);
  }
}
