package dev.ferry.internal;

import dev.ferry.DataType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The caller's own memory: a Java array or a segment, which may wrap pinned bytes again. */
public final class PlainStorage implements HostStorage {
  private final MemorySegment segment;
  private final PinnedAddresses.@Nullable Entry pinned;
  private String name;

  PlainStorage(MemorySegment segment) {
    this.segment = segment;
    pinned = PinnedAddresses.find(segment);
    name = pinned == null ? UNNAMED : pinned.storage().name();
  }

  /** Returns all the bytes, without waiting, unless they are confined to another thread. */
  public MemorySegment bytes() {
    if (!segment.isAccessibleBy(Thread.currentThread())) {
      throw new IllegalArgumentException(
          "'" + name + "' wraps a segment that is confined to another thread");
    }
    return segment;
  }

  /** Returns the segment as it was wrapped, for its identity. */
  public MemorySegment wrapped() {
    return segment;
  }

  /** Returns the pinned array's storage that these bytes lie in, if they do (ORDER-2). */
  public @Nullable HostStorage pinned() {
    return pinned == null ? null : pinned.storage();
  }

  /** Returns where these bytes start in {@link #pinned()}. */
  public long pinnedOffset() {
    return pinned == null ? 0 : segment.address() - pinned.address();
  }

  /** Returns the pinned array that a range lies in now: {@link #pinned()}, or one from pin. */
  public PinnedAddresses.@Nullable Entry pinnedOver(long byteOffset, long byteSize) {
    return pinned != null ? pinned : PinnedAddresses.findCallers(segment, byteOffset, byteSize);
  }

  /** Returns where one of these bytes lies in a pinned array. */
  public long offsetIn(PinnedAddresses.Entry array, long byteOffset) {
    return segment.address() - array.address() + byteOffset;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public void rename(String name) {
    this.name = name;
  }

  @Override
  public boolean isOpen() {
    return segment.scope().isAlive() && (pinned == null || pinned.storage().isOpen());
  }

  @Override
  public <T> T read(DataType<T> type, long byteOffset) {
    MemorySegment bytes = bytes();
    PinnedAddresses.Entry array = pinnedOver(byteOffset, type.byteSize());
    return array == null
        ? type.read(bytes, byteOffset)
        : array.storage().read(type, offsetIn(array, byteOffset));
  }

  @Override
  public <T> void write(DataType<T> type, long byteOffset, T value) {
    MemorySegment bytes = bytes();
    PinnedAddresses.Entry array = pinnedOver(byteOffset, type.byteSize());
    if (array == null) {
      type.write(bytes, byteOffset, value);
    } else {
      array.storage().write(type, offsetIn(array, byteOffset), value);
    }
  }

  @Override
  public MemorySegment segment(long byteOffset, long byteSize) {
    PinnedAddresses.Entry array = pinnedOver(byteOffset, byteSize);
    return array == null
        ? segment.asSlice(byteOffset, byteSize)
        : array.storage().segment(offsetIn(array, byteOffset), byteSize);
  }

  @Override
  public MemorySegment readOnlySegment(long byteOffset, long byteSize) {
    PinnedAddresses.Entry array = pinnedOver(byteOffset, byteSize);
    return array == null
        ? segment.asSlice(byteOffset, byteSize).asReadOnly()
        : array.storage().readOnlySegment(offsetIn(array, byteOffset), byteSize);
  }
}
