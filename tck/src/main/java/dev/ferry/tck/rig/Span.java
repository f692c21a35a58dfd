package dev.ferry.tck.rig;

import com.google.common.primitives.Longs;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Runs of bytes at regular distances in some storage. Each stride is at least as long as all that
 * the shorter ones reach, as in any view of a dense array.
 *
 * @param <S> the type of the storage
 */
public final class Span<S> {
  private final S storage;
  private final long offset;
  private final long runBytes;
  private final long[] extents;
  private final long[] strides;

  /** Runs of {@code runBytes} from {@code offset}, with an extent and a stride for each axis. */
  public Span(S storage, long offset, long runBytes, long[] extents, long[] strides) {
    this.storage = storage;
    this.offset = offset;
    this.runBytes = runBytes;
    this.extents = extents.clone();
    this.strides = strides.clone();
  }

  /** Returns one run. */
  public static <S> Span<S> of(S storage, long offset, long byteSize) {
    return new Span<>(storage, offset, byteSize, new long[0], new long[0]);
  }

  /** Fills one run of {@code storage} with {@code pattern}, in ever longer copies. */
  public static void repeat(byte[] pattern, byte[] storage, int offset, int byteSize) {
    System.arraycopy(pattern, 0, storage, offset, pattern.length);
    for (int done = pattern.length; done < byteSize; done *= 2) {
      System.arraycopy(storage, offset, storage, offset + done, Math.min(done, byteSize - done));
    }
  }

  /** Returns where the bytes lie. */
  public S storage() {
    return storage;
  }

  /** Returns where the first run starts. */
  public long offset() {
    return offset;
  }

  /** Returns where the last run ends. */
  public long end() {
    return runs() == 0 ? offset : start(runs() - 1) + runBytes;
  }

  /** Returns the size of each run. */
  public long runBytes() {
    return runBytes;
  }

  /** Returns the number of runs. */
  public long runs() {
    long runs = 1;
    for (long extent : extents) {
      runs *= extent;
    }
    return runs;
  }

  /** Returns the number of runs along the last axis, which make a row. */
  public long rowLength() {
    return extents.length == 0 ? 1 : extents[extents.length - 1];
  }

  /** Returns the distance between the runs of a row. */
  public long step() {
    return extents.length == 0 ? 0 : strides[extents.length - 1];
  }

  /** Returns where a run starts. The last axis runs fastest. */
  public long start(long run) {
    long start = offset;
    long rest = run;
    for (int axis = extents.length - 1; axis >= 0; axis--) {
      start += rest % extents[axis] * strides[axis];
      rest /= extents[axis];
    }
    return start;
  }

  /** Returns these bytes of {@code memory}, as a driver is told of them. */
  public Region in(Memory memory) {
    return new Region(memory, offset, runBytes, extents, strides);
  }

  /** Returns the position of this span's byte number {@code index}. */
  long positionOf(long index) {
    return start(index / runBytes) + index % runBytes;
  }

  /** Returns which of this span's bytes lies at {@code position}, or -1 if none does. */
  long indexOf(long position) {
    if (position < offset || position >= end()) {
      return -1;
    }
    long[] indices = new long[extents.length];
    long rest = position - offset;
    for (int axis : widestFirst()) {
      indices[axis] = Math.min(rest / strides[axis], extents[axis] - 1);
      rest -= indices[axis] * strides[axis];
    }
    long run = 0;
    for (int axis = 0; axis < extents.length; axis++) {
      run = run * extents[axis] + indices[axis];
    }
    return rest < runBytes ? run * runBytes + rest : -1;
  }

  /** Returns how far {@code position} lies outside the range that encloses this span. */
  long distanceTo(long position) {
    return Longs.max(0, offset - position, position - end() + 1);
  }

  private List<Integer> widestFirst() {
    return IntStream.range(0, extents.length)
        .filter(axis -> extents[axis] > 1)
        .boxed()
        .sorted(Comparator.comparingLong(axis -> -strides[axis]))
        .toList();
  }

  @Override
  public String toString() {
    return "region(%s, /* offset */ %s, /* run */ %s, /* extents */ %s, /* strides */ %s)"
        .formatted(storage, offset, runBytes, Arrays.toString(extents), Arrays.toString(strides));
  }
}
