package dev.ferry.runtime.transfer;

import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.memory.Slot;
import dev.ferry.runtime.memory.StagingRing;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.plan.Chunks;
import dev.ferry.runtime.plan.CopyPlan;

/** The ways to do a copy without overlap by commands alone, so that the caller need not wait. */
final class QueuedCopies {
  /** A driver call a run is allowed for runs this long, or this few. */
  private static final long LONG_RUN_BYTES = 4096;

  private static final long FEW_RUNS = 4;

  private final StagingRing scratch;

  QueuedCopies(StagingRing scratch) {
    this.scratch = scratch;
  }

  /** Queues the copy, or returns false with any part of it done. One side is device memory. */
  boolean tryCopy(Commands queue, Block source, Block target, CopyPlan plan) {
    if (tryOneCommand(queue, source, target, plan)) {
      return true;
    }
    if (plan.runs() > FEW_RUNS && tryRearrangingOnDevice(queue, source, target, plan)) {
      return true;
    }
    if (plan.runs() > FEW_RUNS && plan.runBytes() < LONG_RUN_BYTES) {
      return false;
    }
    plan.forEachRun(
        (from, to) -> queue.copy(source.memory(), from, target.memory(), to, plan.runBytes()));
    return true;
  }

  private static boolean tryOneCommand(Commands queue, Block source, Block target, CopyPlan plan) {
    if (plan.rank() > 0) {
      return queue.tryCopy(plan.sourceRegion(source.memory()), plan.targetRegion(target.memory()));
    }
    queue.copy(
        source.memory(),
        plan.sourceOffset(),
        target.memory(),
        plan.targetOffset(),
        plan.runBytes());
    return true;
  }

  /** Moves a pinned side that has no gaps as it lies, and does the strided part on the device. */
  private boolean tryRearrangingOnDevice(
      Commands queue, Block source, Block target, CopyPlan plan) {
    boolean upload = source.isPinned();
    CopyPlan towardsHost = upload ? plan.reversed() : plan;
    if (!(upload || target.isPinned()) || towardsHost.targetSpan() != plan.byteSize()) {
      return false;
    }
    try (Slot slot = scratch.tryLendToQueue(queue, plan.byteSize())) {
      if (slot == null) {
        return false;
      }
      Block buffer = slot.block();
      Chunks chunks = Chunks.bySize(towardsHost, buffer.capacity());
      for (long i = 0; i < chunks.count(); i++) {
        CopyPlan piece = chunks.get(i);
        if (upload) {
          queue.copy(source.memory(), piece.targetOffset(), buffer.memory(), 0, piece.byteSize());
          if (!tryOneCommand(queue, buffer, target, piece.packing(0).reversed())) {
            return false;
          }
        } else if (tryOneCommand(queue, source, buffer, piece.packing(0))) {
          queue.copy(buffer.memory(), 0, target.memory(), piece.targetOffset(), piece.byteSize());
        } else {
          return false;
        }
      }
      return true;
    }
  }
}
