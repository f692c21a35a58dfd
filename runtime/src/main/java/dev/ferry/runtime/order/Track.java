package dev.ferry.runtime.order;

/** What one sequence has read and written of one block. The block's lock guards it. */
record Track(Sequence sequence, RangeLog reads, RangeLog writes) {
  Track(Hazards block, Sequence sequence) {
    this(sequence, new RangeLog(block, sequence), new RangeLog(block, sequence));
  }

  void add(long from, long to, Use use, long operation) {
    (use == Use.READ ? reads : writes).add(from, to, operation);
  }

  /** Returns the latest unfinished operation that a use of the range must follow, or 0. */
  long latest(long from, long to, Use use) {
    long write = writes.latest(from, to);
    return use == Use.READ ? write : Math.max(write, reads.latest(from, to));
  }

  long newestOperation() {
    return Math.max(reads.newestOperation(), writes.newestOperation());
  }

  boolean isFinished() {
    return newestOperation() <= sequence.completed();
  }
}
