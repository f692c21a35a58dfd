package dev.ferry.runtime.memory;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ferry.internal.HostStorage;
import dev.ferry.internal.PinnedAddresses;
import dev.ferry.runtime.order.Background;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Pinned bytes in the user's hands. Closing a shared arena costs tens of microseconds, so an array
 * has one only after its segment has been asked for.
 */
final class SegmentLoan {
  private static final Duration RETRY = Duration.ofMillis(2);

  private final Arena arena = Arena.ofShared();
  private final MemorySegment segment;

  SegmentLoan(MemorySegment bytes, HostStorage storage) {
    segment = bytes.reinterpret(arena, null);
    if (bytes.byteSize() > 0) {
      PinnedAddresses.add(bytes.address(), bytes.byteSize(), storage);
    }
  }

  MemorySegment segment() {
    return segment;
  }

  /** Ends the segment and returns null; or, while a native call holds it, returns its later end. */
  @Nullable CompletableFuture<Void> end() {
    return tryEnd() ? null : CompletableFuture.runAsync(this::endWhenReleased, Background.THREADS);
  }

  private void endWhenReleased() {
    do {
      Uninterruptibles.sleepUninterruptibly(RETRY);
    } while (!tryEnd());
  }

  private boolean tryEnd() {
    try {
      arena.close();
    } catch (IllegalStateException held) {
      return false;
    }
    PinnedAddresses.remove(segment.address());
    return true;
  }
}
