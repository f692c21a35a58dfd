package dev.ferry.runtime.memory;

import dev.ferry.internal.HostStorage;
import dev.ferry.internal.Storage;
import dev.ferry.runtime.order.Lease;
import dev.ferry.runtime.order.Sequence;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The block that one array has, from its allocation to its close. */
public sealed class Allocation extends Lease permits ForeignAllocation {
  private final Pool pool;
  private Block block;
  private final long chargedBytes;
  private final @Nullable Throwable origin;
  private String name = Storage.UNNAMED;
  private boolean viewWasClosed;
  private @Nullable SegmentLoan loan;

  Allocation(Pool pool, Block block, long byteSize, long chargedBytes, @Nullable Throwable origin) {
    super(block.hazards(), byteSize);
    this.pool = pool;
    this.block = block;
    this.chargedBytes = chargedBytes;
    this.origin = origin;
    if (block.busyWith != null) {
      allowMove();
    }
  }

  /** Fixes the block, which is chosen to suit the first user. It comes before every claim. */
  public final void settleFor(Sequence user) {
    if (mayMove()) {
      if (!followsOnly(user)) {
        pool.settle(this, user);
      }
      stay();
    }
  }

  /** Changes the block, unless it is fixed. The caller holds the pool's monitor. */
  boolean tryMoveTo(Block better) {
    if (!beginMove()) {
      return false;
    }
    better.heapIndex = block.heapIndex;
    block = better;
    endMove(better.hazards());
    return true;
  }

  /**
   * Returns the block. It may change until {@link #settleFor}, for one of the same kind, and
   * another array may have it once this one is closed.
   */
  public final Block block() {
    return block;
  }

  @Override
  public final String name() {
    return name;
  }

  /** Sets the array's label. */
  public final void rename(String name) {
    this.name = name;
  }

  /** Notes a likely reason, should the array be left open (LIFE-5). */
  public final void noteViewClosed() {
    viewWasClosed = true;
  }

  /** Returns all of a pinned array's bytes, in a segment that ends when the array does (LIFE-2). */
  public synchronized MemorySegment lend(HostStorage storage) {
    if (!isOpen()) {
      throw new IllegalStateException("Array '" + name + "' is closed");
    }
    if (loan == null) {
      loan = new SegmentLoan(block.segment().asSlice(0, byteSize()), storage);
    }
    return loan.segment();
  }

  /** Gives the block back, without waiting for the work on it (LIFE-1). */
  public void close() {
    stay();
    if (end()) {
      pool.takeBack(this, block.isPinned() ? endLoan() : whenReturned());
    }
  }

  private synchronized @Nullable CompletableFuture<Void> endLoan() {
    return loan == null ? null : loan.end();
  }

  /** Returns what the array adds to its pool's used bytes: nothing, if it is Ferry's own. */
  long chargedBytes() {
    return chargedBytes;
  }

  boolean viewWasClosed() {
    return viewWasClosed;
  }

  @Nullable Throwable origin() {
    return origin;
  }
}
