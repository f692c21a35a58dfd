package dev.ferry.internal;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * The open pinned arrays, of every device, whose address a caller has learnt. It lets Ferry
 * recognise their bytes however they are wrapped again (ORDER-2).
 */
public final class PinnedAddresses {
  record Entry(long address, long byteSize, HostStorage storage) {}

  private static final ConcurrentNavigableMap<Long, Entry> ENTRIES = new ConcurrentSkipListMap<>();

  private PinnedAddresses() {}

  /** Notes that {@code storage} lies at {@code address}. */
  public static void add(long address, long byteSize, HostStorage storage) {
    ENTRIES.put(address, new Entry(address, byteSize, storage));
  }

  /** Forgets the storage at {@code address}, before its memory is reused. */
  public static void remove(long address) {
    ENTRIES.remove(address);
  }

  static @Nullable Entry find(MemorySegment segment) {
    Map.Entry<Long, Entry> floor =
        segment.isNative() ? ENTRIES.floorEntry(segment.address()) : null;
    if (floor == null || segment.byteSize() == 0) {
      return null;
    }
    Entry entry = floor.getValue();
    long room = entry.byteSize() - (segment.address() - entry.address());
    if (room > 0 && room < segment.byteSize()) {
      throw new IllegalArgumentException(
          "A segment of %s bytes starts in the pinned array '%s', which ends after %s of them"
              .formatted(segment.byteSize(), entry.storage().name(), room));
    }
    return room > 0 ? entry : null;
  }
}
