package dev.ferry.runtime.plan;

import dev.ferry.internal.Shape;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.util.Arrays;

/**
 * A non-empty copy as the fewest nested loops around a contiguous run, all in bytes. No axis has
 * extent 1, none could merge with its neighbour, and they are in falling order of target stride.
 */
public final class CopyPlan {
  private static final long[] NO_AXES = {};

  /** Receives the start of one run on each side. */
  @FunctionalInterface
  public interface RunVisitor {
    /** Visits one run. */
    void visit(long sourceOffset, long targetOffset);
  }

  private final long sourceOffset;
  private final long targetOffset;
  private final long runBytes;
  private final long[] extents;
  private final long[] sourceStrides;
  private final long[] targetStrides;

  private CopyPlan(
      long sourceOffset,
      long targetOffset,
      long runBytes,
      long[] extents,
      long[] sourceStrides,
      long[] targetStrides) {
    this.sourceOffset = sourceOffset;
    this.targetOffset = targetOffset;
    this.runBytes = runBytes;
    this.extents = extents;
    this.sourceStrides = sourceStrides;
    this.targetStrides = targetStrides;
  }

  /** Plans one run. */
  public static CopyPlan contiguous(long sourceOffset, long targetOffset, long byteSize) {
    return new CopyPlan(sourceOffset, targetOffset, byteSize, NO_AXES, NO_AXES, NO_AXES);
  }

  /** Plans a copy between shapes with equal extents. A fill plans its target onto itself. */
  public static CopyPlan between(Shape source, Shape target) {
    if (source.sharesLayoutWith(target)) {
      return contiguous(source.byteOffset(), target.byteOffset(), source.byteSize());
    }
    return of(
        source.byteOffset(),
        target.byteOffset(),
        source.elementBytes(),
        source.extents(),
        byteStrides(source),
        byteStrides(target));
  }

  /** Simplifies any nested loops. */
  public static CopyPlan of(
      long sourceOffset,
      long targetOffset,
      long runBytes,
      long[] extents,
      long[] sourceStrides,
      long[] targetStrides) {
    int rank = extents.length;
    long[] counts = new long[rank];
    long[] sources = new long[rank];
    long[] targets = new long[rank];
    long run = runBytes;
    int first = rank;
    for (int axis : innermostFirst(extents, targetStrides)) {
      if (first == rank && sourceStrides[axis] == run && targetStrides[axis] == run) {
        run *= extents[axis];
      } else if (first < rank
          && sourceStrides[axis] == sources[first] * counts[first]
          && targetStrides[axis] == targets[first] * counts[first]) {
        counts[first] *= extents[axis];
      } else {
        first--;
        counts[first] = extents[axis];
        sources[first] = sourceStrides[axis];
        targets[first] = targetStrides[axis];
      }
    }
    return new CopyPlan(
        sourceOffset,
        targetOffset,
        run,
        Arrays.copyOfRange(counts, first, rank),
        Arrays.copyOfRange(sources, first, rank),
        Arrays.copyOfRange(targets, first, rank));
  }

  /** Returns the axes whose extent is not 1, by rising stride. */
  private static int[] innermostFirst(long[] extents, long[] strides) {
    int[] axes = new int[extents.length];
    int count = 0;
    for (int axis = 0; axis < extents.length; axis++) {
      if (extents[axis] != 1) {
        int place = count++;
        for (; place > 0 && strides[axes[place - 1]] > strides[axis]; place--) {
          axes[place] = axes[place - 1];
        }
        axes[place] = axis;
      }
    }
    return Arrays.copyOf(axes, count);
  }

  private static long[] byteStrides(Shape shape) {
    long[] strides = new long[shape.rank()];
    Arrays.setAll(strides, axis -> shape.stride(axis) * shape.elementBytes());
    return strides;
  }

  /** Returns where the first run starts in the source. */
  public long sourceOffset() {
    return sourceOffset;
  }

  /** Returns where the first run starts in the target. */
  public long targetOffset() {
    return targetOffset;
  }

  /** Returns the size of each run. */
  public long runBytes() {
    return runBytes;
  }

  /** Returns the number of loops, which is 0 for a contiguous copy. */
  public int rank() {
    return extents.length;
  }

  /** Returns the number of turns of loop {@code axis}. */
  public long extent(int axis) {
    return extents[axis];
  }

  /** Returns the step of loop {@code axis} in the source. */
  public long sourceStride(int axis) {
    return sourceStrides[axis];
  }

  /** Returns the step of loop {@code axis} in the target. */
  public long targetStride(int axis) {
    return targetStrides[axis];
  }

  /** Returns the number of runs. */
  public long runs() {
    long runs = 1;
    for (long extent : extents) {
      runs *= extent;
    }
    return runs;
  }

  /** Returns the number of bytes copied. */
  public long byteSize() {
    return runs() * runBytes;
  }

  /** Returns the size of the range that encloses the source's runs. */
  public long sourceSpan() {
    return span(sourceStrides);
  }

  /** Returns the size of the range that encloses the target's runs. */
  public long targetSpan() {
    return span(targetStrides);
  }

  private long span(long[] strides) {
    long span = runBytes;
    for (int axis = 0; axis < extents.length; axis++) {
      span += (extents[axis] - 1) * strides[axis];
    }
    return span;
  }

  /** Returns whether the target is the source moved by a fixed distance. */
  public boolean isShift() {
    return Arrays.equals(sourceStrides, targetStrides);
  }

  /** Returns whether the two sides' enclosing ranges would meet if they lay in one memory. */
  public boolean overlapsItself() {
    return sourceOffset < targetOffset + targetSpan() && targetOffset < sourceOffset + sourceSpan();
  }

  /** Returns the copy in the other direction. */
  public CopyPlan reversed() {
    return rank() == 0
        ? contiguous(targetOffset, sourceOffset, runBytes)
        : of(targetOffset, sourceOffset, runBytes, extents, targetStrides, sourceStrides);
  }

  /** Returns the same loops from other starts. */
  public CopyPlan at(long source, long target) {
    return new CopyPlan(source, target, runBytes, extents, sourceStrides, targetStrides);
  }

  /** Returns the first half of this copy by way of a buffer: the source, packed at an offset. */
  public CopyPlan packing(long bufferOffset) {
    return rank() == 0
        ? contiguous(sourceOffset, bufferOffset, runBytes)
        : of(sourceOffset, bufferOffset, runBytes, extents, sourceStrides, packedStrides());
  }

  /** Returns the second half of what {@link #packing} starts: the buffer, to the target. */
  public CopyPlan unpacking(long bufferOffset) {
    return rank() == 0
        ? contiguous(bufferOffset, targetOffset, runBytes)
        : of(bufferOffset, targetOffset, runBytes, extents, packedStrides(), targetStrides);
  }

  private long[] packedStrides() {
    long[] strides = new long[extents.length];
    long stride = runBytes;
    for (int axis = extents.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride *= extents[axis];
    }
    return strides;
  }

  /** Returns the source's side, for a driver. */
  public Region sourceRegion(Memory memory) {
    return new Region(memory, sourceOffset, runBytes, extents, sourceStrides);
  }

  /** Returns the target's side, for a driver. */
  public Region targetRegion(Memory memory) {
    return new Region(memory, targetOffset, runBytes, extents, targetStrides);
  }

  /** Visits every run, by rising target offset. */
  public void forEachRun(RunVisitor visitor) {
    visit(0, sourceOffset, targetOffset, visitor);
  }

  private void visit(int axis, long source, long target, RunVisitor visitor) {
    if (axis == extents.length) {
      visitor.visit(source, target);
      return;
    }
    for (long i = 0; i < extents[axis]; i++) {
      visit(axis + 1, source + i * sourceStrides[axis], target + i * targetStrides[axis], visitor);
    }
  }

  @Override
  public String toString() {
    return "runs of %s bytes, extents %s, from %s by %s to %s by %s"
        .formatted(
            runBytes,
            Arrays.toString(extents),
            sourceOffset,
            Arrays.toString(sourceStrides),
            targetOffset,
            Arrays.toString(targetStrides));
  }
}
