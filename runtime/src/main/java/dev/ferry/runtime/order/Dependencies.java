package dev.ferry.runtime.order;

import java.util.Arrays;

/** The latest operation of each sequence that something must wait for. */
public final class Dependencies {
  /** A sequence is looked for among this many. Naming one twice is harmless. */
  private static final int SEARCHED = 16;

  private static final Sequence[] NO_SEQUENCES = {};
  private static final long[] NO_OPERATIONS = {};

  private Sequence[] sequences = NO_SEQUENCES;
  private long[] operations = NO_OPERATIONS;
  private int size;

  void clear() {
    size = 0;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** Returns whether all have their commands, so that they finish whatever any caller does. */
  public boolean areSubmitted() {
    for (int i = 0; i < size; i++) {
      if (!(sequences[i] instanceof Timeline timeline) || timeline.submitted() < operations[i]) {
        return false;
      }
    }
    return true;
  }

  void add(Sequence sequence, long operation) {
    for (int i = Math.max(0, size - SEARCHED); i < size; i++) {
      if (sequences[i] == sequence) {
        operations[i] = Math.max(operations[i], operation);
        return;
      }
    }
    if (size == sequences.length) {
      sequences = Arrays.copyOf(sequences, Math.max(2, 2 * size));
      operations = Arrays.copyOf(operations, sequences.length);
    }
    sequences[size] = sequence;
    operations[size++] = operation;
  }

  /** Returns whether all are known to have finished. It makes no fence, and does not wait. */
  public boolean areDone() {
    for (int i = 0; i < size; i++) {
      if (!sequences[i].isDone(operations[i])) {
        return false;
      }
    }
    return true;
  }

  /** Makes the fences that {@link #areDone} needs to see them finish. */
  public void nudge() {
    for (int i = 0; i < size; i++) {
      sequences[i].nudge(operations[i]);
    }
  }

  /** Waits for all on the host. */
  public void await() {
    for (int i = 0; i < size; i++) {
      sequences[i].await(operations[i]);
    }
  }

  /** Waits for all on the host, apart from those on streams whose device has failed. */
  public void awaitUnlessFailed() {
    for (int i = 0; i < size; i++) {
      Sequence sequence = sequences[i];
      long operation = operations[i];
      if (sequence instanceof Timeline timeline) {
        timeline.commands().fences().failure().tolerate(() -> timeline.await(operation));
      } else {
        sequence.await(operation);
      }
    }
  }

  /** Waits until none touches memory, although a failure ends every other wait at once. */
  public void awaitDespiteFailure() {
    awaitUnlessFailed();
    for (int i = 0; i < size; i++) {
      if (sequences[i] instanceof Timeline timeline) {
        timeline.drainIfFailed();
      }
    }
  }

  /** Holds the later commands of {@code timeline} until all have finished. */
  public void precede(Timeline timeline) {
    for (int i = 0; i < size; i++) {
      if (sequences[i] != timeline) {
        timeline.follow(sequences[i], operations[i]);
      }
    }
  }
}
