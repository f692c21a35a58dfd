package dev.ferry.runtime;

import dev.ferry.Access;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.HostPinnedArray;
import dev.ferry.internal.HostView;
import dev.ferry.internal.Shape;
import dev.ferry.runtime.copy.Elements;
import dev.ferry.runtime.device.PinnedStorage;
import java.lang.foreign.MemorySegment;

/** A pinned array, or a view of one. */
final class PinnedView<T> extends HostView<T, PinnedStorage, HostPinnedArray<T>>
    implements HostPinnedArray<T> {
  private final Device device;
  private final HostPinnedArray<?> owner;

  PinnedView(Device device, PinnedStorage storage, DataType<T> type, Shape shape, Access access) {
    super(storage, type, shape, access, null);
    this.device = device;
    owner = this;
  }

  private PinnedView(PinnedView<?> parent, DataType<T> type, Shape shape, Access access) {
    super(parent.storage(), type, shape, access, parent);
    device = parent.device;
    owner = parent.owner;
  }

  @Override
  protected HostPinnedArray<T> derive(Shape shape, Access access) {
    return new PinnedView<>(this, type(), shape, access);
  }

  @Override
  protected HostPinnedArray<T> self() {
    return this;
  }

  @Override
  public <U> HostPinnedArray<U> reinterpret(DataType<U> type) {
    return new PinnedView<>(this, type, reinterpreted(type), access());
  }

  @Override
  protected void pack(Shape part, MemorySegment target) {
    Elements.pack(storage(), part, target);
  }

  @Override
  public Device device() {
    return device;
  }

  @Override
  public HostPinnedArray<?> owner() {
    return owner;
  }

  @Override
  public boolean isOpen() {
    return storage().isOpen();
  }

  @Override
  public void close() {
    if (isOwner()) {
      storage().close();
    } else {
      storage().allocation().noteViewClosed();
    }
  }
}
