package dev.ferry.runtime.transfer;

import static java.util.Objects.requireNonNull;

import dev.ferry.runtime.memory.Block;
import dev.ferry.spi.CommandQueue;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Contiguous copies into one block, none of which reads what another writes. They are in the order
 * of the calls until {@link #trySort}.
 */
final class Runs {
  private static final int INDEX_BITS = 10;
  static final int MAX_SIZE = 1 << INDEX_BITS;

  /** An offset shares a sorting key with an index. */
  static final long MAX_OFFSET = Long.MAX_VALUE >> INDEX_BITS;

  private static final class Run {
    @Nullable Block source;
    long from;
    long to;
    long bytes;

    boolean isContinuedBy(@Nullable Block source, long from, long to) {
      return this.source == source && this.from + bytes == from && this.to + bytes == to;
    }
  }

  private Run[] runs = {};
  private Run[] sorted = {};
  private long[] keys = {};
  private int size;

  /** How many of the runs refer to a block. */
  private int used;

  private @Nullable Block target;

  void start(Block target) {
    this.target = target;
  }

  void clear() {
    for (int i = 0; i < used; i++) {
      runs[i].source = null;
    }
    target = null;
    size = 0;
    used = 0;
  }

  /** Adds a copy, and returns whether it is a new run and not the continuation of the last. */
  boolean add(Block source, long from, long to, long bytes) {
    if (size > 0 && runs[size - 1].isContinuedBy(source, from, to)) {
      runs[size - 1].bytes += bytes;
      return false;
    }
    if (size == runs.length) {
      grow();
    }
    Run run = runs[size];
    run.source = source;
    run.from = from;
    run.to = to;
    run.bytes = bytes;
    used = ++size;
    return true;
  }

  private void grow() {
    runs = Arrays.copyOf(runs, Math.max(4, 2 * size));
    for (int i = size; i < runs.length; i++) {
      runs[i] = new Run();
    }
    sorted = new Run[runs.length];
    keys = new long[runs.length];
  }

  /**
   * Puts the runs in the target's order, joins neighbours, and drops any that a later one writes
   * over from its first byte to its last. If others overlap their order matters, so then it returns
   * false and changes nothing.
   */
  boolean trySort() {
    for (int i = 0; i < size; i++) {
      keys[i] = runs[i].to << INDEX_BITS | i;
    }
    Arrays.sort(keys, 0, size);
    for (int i = 0; i < size; i++) {
      sorted[i] = runs[(int) keys[i] & (MAX_SIZE - 1)];
      if (i > 0 && !isSeparateOrCovered(sorted[i - 1], sorted[i])) {
        return false;
      }
    }
    System.arraycopy(sorted, 0, runs, 0, size);
    int kept = 0;
    for (int i = 0; i < size; i++) {
      Run run = runs[i];
      if (i + 1 < size && runs[i + 1].to == run.to) {
        continue;
      }
      if (kept > 0 && runs[kept - 1].isContinuedBy(run.source, run.from, run.to)) {
        runs[kept - 1].bytes += run.bytes;
      } else {
        swap(i, kept++);
      }
    }
    size = kept;
    return true;
  }

  private static boolean isSeparateOrCovered(Run run, Run next) {
    return run.to == next.to ? run.bytes <= next.bytes : run.to + run.bytes <= next.to;
  }

  private void swap(int a, int b) {
    Run run = runs[a];
    runs[a] = runs[b];
    runs[b] = run;
  }

  /** Gives the driver one copy for each run of more than {@code bytes}, and keeps the rest. */
  void sendLongerThan(long bytes, CommandQueue driver) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if (bytes(i) > bytes) {
        driver.copy(source(i).memory(), from(i), target().memory(), to(i), bytes(i));
      } else {
        swap(i, kept++);
      }
    }
    size = kept;
  }

  int size() {
    return size;
  }

  Block target() {
    return requireNonNull(target);
  }

  Block source(int run) {
    return requireNonNull(runs[run].source);
  }

  long from(int run) {
    return runs[run].from;
  }

  long to(int run) {
    return runs[run].to;
  }

  long bytes(int run) {
    return runs[run].bytes;
  }

  long byteSize() {
    long bytes = 0;
    for (int i = 0; i < size; i++) {
      bytes += bytes(i);
    }
    return bytes;
  }

  boolean hasOneSource() {
    for (int i = 1; i < size; i++) {
      if (source(i) != source(0)) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether a sorted run is the last before a gap in the target. */
  boolean endsStretch(int run) {
    return run == size - 1 || to(run) + bytes(run) != to(run + 1);
  }

  /** Returns how many stretches without a gap the sorted runs make up in the target. */
  int stretches() {
    int stretches = 0;
    for (int i = 0; i < size; i++) {
      stretches += endsStretch(i) ? 1 : 0;
    }
    return stretches;
  }

  /** Returns the one distance between sorted runs of one length in the target, or else 0. */
  long targetStride() {
    long stride = to(1) - to(0);
    for (int i = 1; i < size; i++) {
      if (bytes(i) != bytes(0) || to(i) - to(i - 1) != stride) {
        return 0;
      }
    }
    return stride;
  }

  /** Returns the one distance between runs that rise through one source and are apart, or 0. */
  long sourceStride() {
    long stride = from(1) - from(0);
    for (int i = 1; i < size; i++) {
      if (source(i) != source(0) || from(i) - from(i - 1) != stride || stride < bytes(i - 1)) {
        return 0;
      }
    }
    return stride;
  }
}
