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
  /** A pinned array's bytes, and where they lie. */
  public record Entry(long address, long byteSize, HostStorage storage) {}

  private static final ConcurrentNavigableMap<Long, Entry> ENTRIES = new ConcurrentSkipListMap<>();

  /** The caller's own memory, whose wrappers may be older than its pinning and may outlive it. */
  private static final ConcurrentNavigableMap<Long, Entry> CALLERS = new ConcurrentSkipListMap<>();

  private PinnedAddresses() {}

  /** Notes that {@code storage} lies at {@code address}. */
  public static void add(long address, long byteSize, HostStorage storage) {
    ENTRIES.put(address, new Entry(address, byteSize, storage));
  }

  /** Forgets the storage at {@code address}, before its memory is reused. */
  public static void remove(long address) {
    ENTRIES.remove(address);
  }

  /** Notes that {@code storage} is the caller's own memory at {@code address} (PIN-1). */
  public static void addCallers(long address, long byteSize, HostStorage storage) {
    CALLERS.put(address, new Entry(address, byteSize, storage));
  }

  /** Lets the caller's memory at {@code address} be plain again. */
  public static void removeCallers(long address) {
    CALLERS.remove(address);
  }

  /** Returns the pinning of the caller's own memory that a range lies in, if there is one. */
  static @Nullable Entry findCallers(MemorySegment segment, long byteOffset, long byteSize) {
    if (CALLERS.isEmpty() || !segment.isNative() || byteSize == 0) {
      return null;
    }
    long from = segment.address() + byteOffset;
    Map.Entry<Long, Entry> last = CALLERS.lowerEntry(from + byteSize);
    if (last == null || last.getKey() + last.getValue().byteSize() <= from) {
      return null;
    }
    Entry entry = last.getValue();
    if (from < entry.address() || from + byteSize > entry.address() + entry.byteSize()) {
      throw new IllegalStateException(
          "Only some of these %s bytes are pinned, as '%s'. Use that part alone, or close it first"
              .formatted(byteSize, entry.storage().name()));
    }
    return entry;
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
