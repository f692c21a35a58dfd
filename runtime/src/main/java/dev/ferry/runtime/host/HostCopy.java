package dev.ferry.runtime.host;

import dev.ferry.runtime.plan.CopyPlan;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Copies between memory that the host can address. */
public final class HostCopy {
  private HostCopy() {}

  /**
   * Copies the bytes of {@code plan}, which do not overlap, bit for bit. Large copies use several
   * threads, unless a segment is confined. No thread touches the segments after the call ends,
   * however it ends.
   */
  public static void copy(MemorySegment source, MemorySegment target, CopyPlan plan) {
    if (plan.rank() == 0 && plan.runBytes() <= Tiling.TILE_BYTES) {
      MemorySegment.copy(source, plan.sourceOffset(), target, plan.targetOffset(), plan.runBytes());
      return;
    }
    if (plan.rank() == 0 && plan.runBytes() >= LongCopy.FEWEST_BYTES) {
      new LongCopy(
              source.asSlice(plan.sourceOffset(), plan.runBytes()),
              target.asSlice(plan.targetOffset(), plan.runBytes()))
          .run();
      return;
    }
    List<Axis> axes = new ArrayList<>();
    for (int a = 0; a < plan.rank(); a++) {
      axes.add(new Axis(plan.extent(a), plan.sourceStride(a), plan.targetStride(a)));
    }
    Tiling tiling = new Tiling(axes, new Axis(plan.runBytes(), 1, 1), Tiling.TILE_BYTES);
    Tiling.Mover mover = mover(source, target, tiling);
    if (Tiling.isShared(source) && Tiling.isShared(target)) {
      tiling.moveShared(plan.sourceOffset(), plan.targetOffset(), mover);
    } else {
      tiling.moveAlone(plan.sourceOffset(), plan.targetOffset(), mover);
    }
  }

  private static Tiling.Mover mover(MemorySegment source, MemorySegment target, Tiling tiling) {
    RunMover byRuns = new RunMover(source, target, tiling.row, tiling.column);
    if (ThreePlanes.suits(tiling)) {
      return new ThreePlanes(byRuns);
    }
    return tiling.transposes() ? new Transposer(source, target, tiling.row, tiling.column) : byRuns;
  }
}
