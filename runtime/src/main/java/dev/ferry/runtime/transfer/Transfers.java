package dev.ferry.runtime.transfer;

import dev.ferry.runtime.host.HostCopy;
import dev.ferry.runtime.host.HostFill;
import dev.ferry.runtime.memory.Allocation;
import dev.ferry.runtime.memory.Allocator;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.memory.Slot;
import dev.ferry.runtime.memory.StagingRing;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Timeline;
import dev.ferry.runtime.plan.Chunks;
import dev.ferry.runtime.plan.CopyPlan;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Any copy or fill of one device's blocks, as the commands that its driver takes. The queue that it
 * is given already follows all earlier work on the ranges, so draining it lets the host step in.
 */
public final class Transfers {
  /** On a host driver, copies from this size on are worth Ferry's threads. */
  private static final long THREADED_BYTES = 1 << 20;

  private static final byte[] ZERO = new byte[1];

  private final Allocator allocator;
  private final boolean runsOnHost;
  private final QueuedCopies queued;
  private final Staged staged;
  private final ScatterKernel scatter;

  /** Takes its slots and temporary blocks from {@code allocator}. */
  public Transfers(Allocator allocator, boolean runsOnHost, ScatterKernel scatter) {
    this.scatter = scatter;
    this.allocator = allocator;
    this.runsOnHost = runsOnHost;
    queued = new QueuedCopies(allocator.scratch());
    staged = new Staged(allocator.staging(), queued);
  }

  /** Returns the ways through pinned slots. */
  public Staged staged() {
    return staged;
  }

  /** Returns a new way for the small copies of one stream. */
  public Merger newMerger(Timeline timeline) {
    return new Merger(timeline, allocator, scatter);
  }

  /** Returns whether a contiguous copy without overlap should go straight to the driver. */
  public boolean isOneCommand(Block source, Block target, long byteSize) {
    return !(source.isPinned() && target.isPinned()) && (!runsOnHost || byteSize < THREADED_BYTES);
  }

  /** Returns device memory for an overlapping copy that must be set aside whole, if it has room. */
  public @Nullable Allocation asideFor(CopyPlan plan) {
    return fitsPieceByPiece(plan) ? null : allocator.tryTemporary(plan.byteSize());
  }

  private boolean fitsPieceByPiece(CopyPlan plan) {
    return plan.isShift() || plan.byteSize() <= allocator.scratch().slotBytes();
  }

  /** Copies between any two blocks. If the sides overlap, {@code aside} may hold the whole copy. */
  public void move(
      Commands queue, Block source, Block target, CopyPlan plan, @Nullable Block aside) {
    boolean overlap = source == target && plan.overlapsItself();
    if (overlap && plan.isShift() && plan.sourceOffset() == plan.targetOffset()) {
      return;
    }
    if (aside != null) {
      copyThrough(queue, source, aside, target, plan);
    } else if (runsOnHost) {
      queue.run(() -> HostMoves.move(source.segment(), target.segment(), plan));
    } else if (source.isPinned() && target.isPinned()) {
      movePinned(queue, source, target, plan);
    } else if (!overlap) {
      copy(queue, source, target, plan);
    } else if (!fitsPieceByPiece(plan) || !tryThroughScratch(queue, source, target, plan)) {
      copyThroughHost(
          queue,
          source,
          target,
          plan,
          plan.isShift() ? allocator.staging().slotBytes() : plan.byteSize());
    }
  }

  /** No driver copies host to host beside the caller, so the bytes go by way of the device. */
  private void movePinned(Commands queue, Block source, Block target, CopyPlan plan) {
    if (plan.rank() > 0 || !tryThroughScratch(queue, source, target, plan)) {
      queue.drain();
      HostMoves.move(source.segment(), target.segment(), plan);
    }
  }

  private boolean tryThroughScratch(Commands queue, Block source, Block target, CopyPlan plan) {
    try (Slot slot = allocator.scratch().tryLendToQueue(queue, plan.byteSize())) {
      if (slot != null) {
        copyThrough(queue, source, slot.block(), target, plan);
      }
      return slot != null;
    }
  }

  private void copyThrough(
      Commands queue, Block source, Block buffer, Block target, CopyPlan plan) {
    Chunks.forEachInShiftOrder(
        plan,
        buffer.capacity(),
        piece -> {
          move(queue, source, buffer, piece.packing(0), null);
          move(queue, buffer, target, piece.unpacking(0), null);
        });
  }

  /** Copies without overlap, with device memory on at least one side. */
  private void copy(Commands queue, Block source, Block target, CopyPlan plan) {
    if (queued.tryCopy(queue, source, target, plan)) {
      return;
    }
    if (source.isAddressable() && target.isAddressable()) {
      queue.drain();
      HostCopy.copy(source.segment(), target.segment(), plan);
    } else if (source.isAddressable()) {
      queue.drain();
      staged.upload(queue, source.segment(), target, plan);
    } else if (target.isAddressable()) {
      staged.download(queue, source, target.segment(), plan);
    } else {
      copyThroughHost(queue, source, target, plan, allocator.staging().slotBytes());
    }
  }

  private void copyThroughHost(
      Commands queue, Block source, Block target, CopyPlan plan, long bufferBytes) {
    if (source.isAddressable() && target.isAddressable()) {
      queue.drain();
      HostMoves.move(source.segment(), target.segment(), plan);
    } else {
      HostMoves.relay(
          plan,
          bufferBytes,
          (piece, buffer) -> staged.download(queue, source, buffer, piece),
          (piece, buffer) -> staged.upload(queue, buffer, target, piece));
    }
  }

  /** Returns whether {@link #defer} suits a copy of plain memory into an addressable block. */
  public boolean canDefer(Block target, CopyPlan plan) {
    return plan.byteSize() <= allocator.staging().slotBytes()
        && (runsOnHost || !target.isPinned() || plan.rank() == 0);
  }

  /** Takes plain bytes now, and has the queue put them in place. */
  public void defer(Commands queue, MemorySegment source, Block target, CopyPlan plan) {
    try (Slot slot = allocator.staging().tryLendToHost(queue, plan.byteSize())) {
      if (slot == null) {
        queue.drain();
        HostCopy.copy(source, target.segment(), plan);
      } else {
        HostCopy.copy(source, slot.block().segment(), plan.packing(slot.offset()));
        move(queue, slot.block(), target, plan.unpacking(slot.offset()), null);
      }
    }
  }

  /** Repeats {@code pattern} over the plan's target side. */
  public void fill(Commands queue, Block target, CopyPlan plan, byte[] pattern) {
    if (runsOnHost) {
      queue.run(() -> HostFill.fill(target.segment(), plan, pattern));
    } else if (target.isPinned()
        ? tryFillPinned(queue, target, plan, pattern)
        : queue.tryFill(plan.targetRegion(target.memory()), pattern)) {
      return;
    } else if (target.isAddressable()) {
      queue.drain();
      HostFill.fill(target.segment(), plan, pattern);
    } else {
      staged.upload(queue, (piece, slot) -> HostFill.fill(slot, piece, pattern), target, plan);
    }
  }

  private boolean tryFillPinned(Commands queue, Block target, CopyPlan plan, byte[] pattern) {
    StagingRing scratch = allocator.scratch();
    try (Slot slot = plan.rank() == 0 ? scratch.tryLendToQueue(queue, plan.byteSize()) : null) {
      CopyPlan sample = CopyPlan.contiguous(0, 0, Math.min(plan.byteSize(), scratch.slotBytes()));
      if (slot == null || !queue.tryFill(sample.targetRegion(slot.block().memory()), pattern)) {
        return false;
      }
      Chunks.forEachInShiftOrder(
          plan,
          scratch.slotBytes(),
          piece -> copy(queue, slot.block(), target, piece.unpacking(0)));
      return true;
    }
  }

  /** Queues the zeroing of some bytes of a new array. */
  public void zero(Commands queue, Allocation array, long from, long to) {
    fill(queue, array.block(), CopyPlan.contiguous(from, from, to - from), ZERO);
  }

  /** Zeroes some bytes of a new, addressable array now. */
  public static void zeroOnHost(Allocation array, long from, long to) {
    HostFill.fill(array.block().segment(), CopyPlan.contiguous(from, from, to - from), ZERO);
  }
}
