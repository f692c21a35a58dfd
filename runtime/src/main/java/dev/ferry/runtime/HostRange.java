package dev.ferry.runtime;

import dev.ferry.internal.PlainStorage;
import dev.ferry.internal.View;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Which bytes a host view encloses, however it was wrapped (MAP-2).
 *
 * @param base a Java array, a pinned array's storage, or {@link #ADDRESSES}. A read-only heap
 *     segment hides its array, so there it is the wrapper's storage.
 * @param heap the wrapped segment, if it is on the heap
 */
record HostRange(Object base, long from, long to, @Nullable MemorySegment heap) {
  private static final Object ADDRESSES = new Object();

  static HostRange of(View<?, ?, ?> host) {
    long from = host.shape().byteOffset();
    Object base = host.storage();
    MemorySegment heap = null;
    if (base instanceof PlainStorage plain) {
      MemorySegment segment = plain.wrapped();
      Object pinned = plain.pinned();
      if (pinned != null) {
        base = pinned;
        from += plain.pinnedOffset();
      } else {
        base = segment.isNative() ? ADDRESSES : segment.heapBase().orElse(plain);
        from += segment.address();
        heap = segment.isNative() ? null : segment;
      }
    }
    return new HostRange(base, from, from + host.shape().spanBytes(), heap);
  }

  boolean isEmpty() {
    return from == to;
  }

  boolean hidesItsArray() {
    return base instanceof PlainStorage;
  }

  /** Returns whether both lie in one Java array, by a test that works when that is hidden. */
  boolean sharesHeapWith(HostRange other) {
    return heap != null && other.heap != null && heap.asOverlappingSlice(other.heap).isPresent();
  }

  boolean overlaps(HostRange other) {
    return Math.max(from, other.from) < Math.min(to, other.to);
  }

  boolean contains(HostRange other) {
    return from <= other.from && other.to <= to;
  }
}
