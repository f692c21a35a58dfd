package dev.ferry.runtime.host;

import dev.ferry.runtime.plan.CopyPlan;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Fills memory that the host can address, as a copy from a source that never advances. */
public final class HostFill {
  /** Small enough to stay in the first-level cache. */
  private static final int STAMP_BYTES = 8 << 10;

  private HostFill() {}

  /**
   * Repeats {@code pattern}, whose length divides the plan's run, over the target side of {@code
   * plan}. It uses threads as {@link HostCopy#copy} does.
   */
  public static void fill(MemorySegment target, CopyPlan plan, byte[] pattern) {
    if (plan.runBytes() == 0) {
      return;
    }
    int stampBytes = (int) Math.min(plan.runBytes(), STAMP_BYTES - STAMP_BYTES % pattern.length);
    MemorySegment stamp = MemorySegment.ofArray(repeat(pattern, stampBytes));
    List<Axis> axes = new ArrayList<>();
    for (int a = 0; a < plan.rank(); a++) {
      axes.add(new Axis(plan.extent(a), 0, plan.targetStride(a)));
    }
    Tiling tiling = new Tiling(axes, new Axis(plan.runBytes(), 0, 1), stampBytes);
    Tiling.Mover mover = new RunMover(stamp, target, tiling.row, tiling.column);
    if (Tiling.isShared(target)) {
      tiling.moveShared(0, plan.targetOffset(), mover);
    } else {
      tiling.moveAlone(0, plan.targetOffset(), mover);
    }
  }

  private static byte[] repeat(byte[] pattern, int byteSize) {
    byte[] bytes = Arrays.copyOf(pattern, byteSize);
    for (int done = pattern.length; done < byteSize; done *= 2) {
      System.arraycopy(bytes, 0, bytes, done, Math.min(done, byteSize - done));
    }
    return bytes;
  }
}
