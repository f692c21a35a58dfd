package dev.ferry.runtime.memory;

import dev.ferry.internal.HostStorage;
import dev.ferry.internal.PinnedAddresses;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The block of an array whose memory is somebody else's: an adopted one, or one from pin. */
final class ForeignAllocation extends Allocation {
  private final ForeignArrays home;
  private final Object handle;
  private final Runnable release;
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final Object unpinning = new Object();

  ForeignAllocation(
      ForeignArrays home,
      Pool pool,
      Block block,
      Object handle,
      Runnable release,
      @Nullable Throwable origin) {
    super(pool, block, block.capacity(), 0, origin);
    this.home = home;
    this.handle = handle;
    this.release = release;
    keepContents();
  }

  /** The segment of pinned memory is the caller's own, and lives as long as the caller says. */
  @Override
  public synchronized MemorySegment lend(HostStorage storage) {
    return (MemorySegment) handle;
  }

  /** A second caller waits for the first, since either may free pinned memory next (PIN-1). */
  @Override
  public void close() {
    if (block().isPinned()) {
      synchronized (unpinning) {
        if (end()) {
          home.unpin(this);
        }
      }
    } else if (end()) {
      home.takeBack(this, whenReturned());
    }
  }

  /** Stops ordering plain wrappers of pinned memory, once no work is left for them to follow. */
  void forgetAddress() {
    if (block().isPinned() && byteSize() > 0) {
      PinnedAddresses.removeCallers(block().segment().address());
    }
  }

  /** Hands the memory back to its owner. The handle may be all that keeps it from the collector. */
  void runRelease() {
    try {
      release.run();
    } finally {
      Reference.reachabilityFence(handle);
    }
  }

  CompletableFuture<Void> released() {
    return released;
  }
}
