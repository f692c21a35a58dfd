package dev.ferry.runtime.device;

import dev.ferry.DataType;
import dev.ferry.internal.HostStorage;
import dev.ferry.runtime.memory.Allocation;
import dev.ferry.runtime.order.Use;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The bytes of a pinned array, which the host touches only after the work on them (ORDER-4). */
public final class PinnedStorage extends ArrayStorage implements HostStorage {
  /** The bytes of {@code allocation}, which {@code home} pinned. */
  public PinnedStorage(DeviceState home, Allocation allocation) {
    super(home, allocation);
  }

  /** The caller's own bytes, which {@code home} pinned and which end with {@code scope}. */
  public PinnedStorage(DeviceState home, Allocation allocation, MemorySegment.Scope scope) {
    super(home, allocation, scope);
  }

  @Override
  public <T> T read(DataType<T> type, long byteOffset) {
    HostOperation slowWay = enter(byteOffset, type.byteSize(), Use.READ);
    try {
      return type.read(block().segment(), byteOffset);
    } finally {
      leave(slowWay);
    }
  }

  @Override
  public <T> void write(DataType<T> type, long byteOffset, T value) {
    HostOperation slowWay = enter(byteOffset, type.byteSize(), Use.WRITE);
    try {
      type.write(block().segment(), byteOffset, value);
    } finally {
      leave(slowWay);
    }
  }

  @Override
  public MemorySegment segment(long byteOffset, long byteSize) {
    return lend(byteOffset, byteSize, Use.WRITE);
  }

  @Override
  public MemorySegment readOnlySegment(long byteOffset, long byteSize) {
    return lend(byteOffset, byteSize, Use.READ).asReadOnly();
  }

  private MemorySegment lend(long byteOffset, long byteSize, Use use) {
    leave(enter(byteOffset, byteSize, use));
    return allocation().lend(this).asSlice(byteOffset, byteSize);
  }

  /** Takes the range: at once and returning null if no work is on it, else after that work. */
  private @Nullable HostOperation enter(long from, long byteSize, Use use) {
    home().checkUsable();
    if (allocation().tryEnter(from, from + byteSize, use)) {
      // An operation that failed just now may have left the range neither written nor zeroed.
      if (!home().failure().hasHappened()) {
        return null;
      }
      allocation().leave();
    }
    HostOperation operation = new HostOperation();
    operation.add(this, from, from + byteSize, use);
    operation.start();
    return operation;
  }

  private void leave(@Nullable HostOperation slowWay) {
    if (slowWay == null) {
      allocation().leave();
    } else {
      slowWay.close();
    }
  }
}
