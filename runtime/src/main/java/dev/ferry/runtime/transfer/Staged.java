package dev.ferry.runtime.transfer;

import dev.ferry.runtime.host.HostCopy;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.memory.Slot;
import dev.ferry.runtime.memory.StagingRing;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Fence;
import dev.ferry.runtime.plan.Chunks;
import dev.ferry.runtime.plan.CopyPlan;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves bytes between the host and device memory that it cannot address, through pinned slots: the
 * host works on one while another is in flight. Slots are packed in the device side's order.
 */
public final class Staged {
  private static final int DOWNLOADS_IN_FLIGHT = 2;

  /** A slot on its way to the host, and the copy from it to the target. */
  private record Arrival(Slot slot, @Nullable Fence fence, CopyPlan delivery) {}

  private final StagingRing ring;
  private final QueuedCopies queued;

  Staged(StagingRing ring, QueuedCopies queued) {
    this.ring = ring;
    this.queued = queued;
  }

  /** Returns when {@code source} has been read, and the last commands may still be in flight. */
  public void upload(Commands queue, MemorySegment source, Block target, CopyPlan plan) {
    upload(queue, (piece, slot) -> HostCopy.copy(source, slot, piece), target, plan);
  }

  /** Uploads what {@code writer} puts in a slot, on the target's side of the plan it is given. */
  void upload(
      Commands queue, BiConsumer<CopyPlan, MemorySegment> writer, Block target, CopyPlan plan) {
    Chunks chunks = Chunks.bySize(plan, ring.slotBytes());
    for (long i = 0; i < chunks.count(); i++) {
      CopyPlan piece = chunks.get(i);
      boolean sent;
      try (Slot slot = ring.lendToHost(queue, piece.byteSize())) {
        writer.accept(piece.packing(slot.offset()), slot.block().segment());
        sent = queued.tryCopy(queue, slot.block(), target, piece.unpacking(slot.offset()));
      }
      if (!sent) {
        patch(queue, writer, target, piece);
      }
      if (chunks.count() > 1) {
        queue.fence();
      }
    }
  }

  /**
   * Scatters short runs with plain copies alone: fetches the range around them, writes them into it
   * and sends it back. The gaps are safe, because a strided view claims the range that encloses it.
   */
  private void patch(
      Commands queue, BiConsumer<CopyPlan, MemorySegment> writer, Block target, CopyPlan plan) {
    Chunks chunks = Chunks.byTargetSpan(plan, ring.slotBytes());
    try (Slot slot = ring.lendToQueue(queue, plan.targetSpan())) {
      for (long i = 0; i < chunks.count(); i++) {
        CopyPlan piece = chunks.get(i);
        fetchSpan(queue, target, piece, slot);
        writer.accept(piece.at(piece.sourceOffset(), 0), slot.block().segment());
        queue.copy(
            slot.block().memory(), 0, target.memory(), piece.targetOffset(), piece.targetSpan());
      }
    }
  }

  /** Returns when {@code target} holds the data. */
  public void download(Commands queue, Block source, MemorySegment target, CopyPlan plan) {
    Chunks chunks = Chunks.bySize(plan.reversed(), ring.slotBytes());
    ArrayDeque<Arrival> inFlight = new ArrayDeque<>(DOWNLOADS_IN_FLIGHT);
    Slot slot = null;
    try {
      for (long i = 0; i < chunks.count(); i++) {
        if (slot == null && inFlight.size() < DOWNLOADS_IN_FLIGHT) {
          slot =
              inFlight.isEmpty()
                  ? ring.lendToQueue(queue, plan.sourceSpan())
                  : ring.tryLendSpare(queue);
        }
        if (slot == null) {
          slot = deliverOldest(queue, inFlight, target);
        }
        CopyPlan backwards = chunks.get(i);
        if (queued.tryCopy(queue, source, slot.block(), backwards.unpacking(0).reversed())) {
          inFlight.add(new Arrival(slot, queue.fence(), backwards.packing(0).reversed()));
          slot = null;
        } else {
          gather(queue, source, target, backwards, slot);
        }
      }
      while (!inFlight.isEmpty()) {
        deliverOldest(queue, inFlight, target).close();
      }
    } finally {
      inFlight.forEach(arrival -> arrival.slot().close());
      if (slot != null) {
        slot.close();
      }
    }
  }

  private static Slot deliverOldest(
      Commands queue, ArrayDeque<Arrival> inFlight, MemorySegment target) {
    Arrival oldest = inFlight.getFirst();
    queue.await(oldest.fence());
    HostCopy.copy(oldest.slot().block().segment(), target, oldest.delivery());
    return inFlight.removeFirst().slot();
  }

  /** Gathers short runs with plain copies alone. The plan leads from the host to the device. */
  private void gather(
      Commands queue, Block source, MemorySegment target, CopyPlan backwards, Slot slot) {
    Chunks chunks = Chunks.byTargetSpan(backwards, ring.slotBytes());
    for (long i = 0; i < chunks.count(); i++) {
      CopyPlan piece = chunks.get(i);
      fetchSpan(queue, source, piece, slot);
      HostCopy.copy(slot.block().segment(), target, piece.at(piece.sourceOffset(), 0).reversed());
    }
  }

  private static void fetchSpan(Commands queue, Block device, CopyPlan piece, Slot slot) {
    queue.copy(device.memory(), piece.targetOffset(), slot.block().memory(), 0, piece.targetSpan());
    queue.drain();
  }
}
