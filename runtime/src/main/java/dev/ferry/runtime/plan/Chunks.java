package dev.ferry.runtime.plan;

import java.util.function.Consumer;

/**
 * A plan cut into pieces that each fit a buffer, by rising target offset. A run is cut only at
 * multiples of the buffer's size, so that a fill's pattern stays in phase.
 */
public final class Chunks {
  private final CopyPlan plan;

  /** The axis that is cut, where {@code plan.rank()} stands for the bytes of a run. */
  private final int cut;

  private final long step;
  private final long piecesAlongCut;
  private final long count;

  private Chunks(CopyPlan plan, int cut, long step) {
    this.plan = plan;
    this.cut = cut;
    this.step = step;
    piecesAlongCut = Math.ceilDiv(extent(cut), step);
    long pieces = piecesAlongCut;
    for (int axis = 0; axis < cut; axis++) {
      pieces *= plan.extent(axis);
    }
    count = pieces;
  }

  /** Cuts {@code plan} so that no piece copies more than {@code maxBytes}. */
  public static Chunks bySize(CopyPlan plan, long maxBytes) {
    long inner = plan.runBytes();
    if (inner > maxBytes) {
      return new Chunks(plan, plan.rank(), maxBytes);
    }
    for (int axis = plan.rank() - 1; axis >= 0; axis--) {
      if (plan.extent(axis) > maxBytes / inner) {
        return new Chunks(plan, axis, maxBytes / inner);
      }
      inner *= plan.extent(axis);
    }
    return new Chunks(plan, 0, Long.MAX_VALUE);
  }

  /** Cuts {@code plan} so that no piece's target spans more than {@code maxBytes}. */
  public static Chunks byTargetSpan(CopyPlan plan, long maxBytes) {
    long inner = plan.runBytes();
    if (inner > maxBytes) {
      return new Chunks(plan, plan.rank(), maxBytes);
    }
    for (int axis = plan.rank() - 1; axis >= 0; axis--) {
      long fitting = (maxBytes - inner) / plan.targetStride(axis) + 1;
      if (plan.extent(axis) > fitting) {
        return new Chunks(plan, axis, fitting);
      }
      inner += (plan.extent(axis) - 1) * plan.targetStride(axis);
    }
    return new Chunks(plan, 0, Long.MAX_VALUE);
  }

  /**
   * Visits pieces of at most {@code maxBytes}, starting from the end that the copy moves towards.
   * If it is a shift, no piece then overwrites the source of a later one.
   */
  public static void forEachInShiftOrder(CopyPlan plan, long maxBytes, Consumer<CopyPlan> visitor) {
    Chunks chunks = bySize(plan, maxBytes);
    boolean upwards = plan.targetOffset() > plan.sourceOffset();
    for (long i = 0; i < chunks.count; i++) {
      visitor.accept(chunks.get(upwards ? chunks.count - 1 - i : i));
    }
  }

  /** Returns the number of pieces. */
  public long count() {
    return count;
  }

  /** Returns one piece. */
  public CopyPlan get(long index) {
    if (count == 1) {
      return plan;
    }
    long start = index % piecesAlongCut * step;
    long length = Math.min(step, extent(cut) - start);
    long source = plan.sourceOffset();
    long target = plan.targetOffset();
    long outer = index / piecesAlongCut;
    for (int axis = cut - 1; axis >= 0; axis--) {
      source += outer % plan.extent(axis) * plan.sourceStride(axis);
      target += outer % plan.extent(axis) * plan.targetStride(axis);
      outer /= plan.extent(axis);
    }
    if (cut == plan.rank()) {
      return CopyPlan.contiguous(source + start, target + start, length);
    }
    int rank = plan.rank() - cut;
    long[] extents = new long[rank];
    long[] sourceStrides = new long[rank];
    long[] targetStrides = new long[rank];
    for (int k = 0; k < rank; k++) {
      extents[k] = k == 0 ? length : plan.extent(cut + k);
      sourceStrides[k] = plan.sourceStride(cut + k);
      targetStrides[k] = plan.targetStride(cut + k);
    }
    return CopyPlan.of(
        source + start * sourceStrides[0],
        target + start * targetStrides[0],
        plan.runBytes(),
        extents,
        sourceStrides,
        targetStrides);
  }

  private long extent(int axis) {
    return axis == plan.rank() ? plan.runBytes() : plan.extent(axis);
  }
}
