package dev.ferry.runtime.transfer;

import dev.ferry.runtime.host.HostCopy;
import dev.ferry.runtime.plan.Chunks;
import dev.ferry.runtime.plan.CopyPlan;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.BiConsumer;

/** Copies in host memory whose sides may overlap (COPY-3), and copies by way of host memory. */
public final class HostMoves {
  private static final long SHIFT_BUFFER_BYTES = 1 << 20;

  private HostMoves() {}

  /** Copies on this thread, as if the source had been set aside first. */
  public static void move(MemorySegment source, MemorySegment target, CopyPlan plan) {
    MemorySegment from = source.asSlice(plan.sourceOffset(), plan.sourceSpan());
    MemorySegment to = target.asSlice(plan.targetOffset(), plan.targetSpan());
    if (from.asOverlappingSlice(to).isEmpty()) {
      HostCopy.copy(source, target, plan);
    } else if (plan.rank() == 0) {
      to.copyFrom(from);
    } else {
      // Offsets from one origin tell which way a shift goes, whatever the two wrappers start at.
      long sourceStart = from.address();
      long targetStart = to.address();
      relay(
          plan.at(sourceStart, targetStart),
          plan.isShift() ? SHIFT_BUFFER_BYTES : plan.byteSize(),
          (piece, buffer) ->
              HostCopy.copy(from, buffer, piece.at(piece.sourceOffset() - sourceStart, 0)),
          (piece, buffer) ->
              HostCopy.copy(buffer, to, piece.at(0, piece.targetOffset() - targetStart)));
    }
  }

  /** Copies piece by piece through a new buffer, which {@code in} fills and {@code out} empties. */
  public static void relay(
      CopyPlan plan,
      long maxBufferBytes,
      BiConsumer<CopyPlan, MemorySegment> in,
      BiConsumer<CopyPlan, MemorySegment> out) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(Math.min(maxBufferBytes, plan.byteSize()), 64);
      Chunks.forEachInShiftOrder(
          plan,
          maxBufferBytes,
          piece -> {
            in.accept(piece.packing(0), buffer);
            out.accept(piece.unpacking(0), buffer);
          });
    }
  }
}
