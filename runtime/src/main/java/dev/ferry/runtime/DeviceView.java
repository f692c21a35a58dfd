package dev.ferry.runtime;

import static java.util.Objects.requireNonNull;

import dev.ferry.Access;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.internal.Shape;
import dev.ferry.internal.View;
import dev.ferry.runtime.copy.Elements;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.plan.Overlap;
import java.lang.foreign.MemorySegment;

/** A device array, or a view of one. */
final class DeviceView<T> extends View<T, ArrayStorage, DeviceArray<T>> implements DeviceArray<T> {
  private final RuntimeDevice device;
  private final DeviceView<?> owner;
  private volatile boolean isTwin;

  DeviceView(
      RuntimeDevice device, ArrayStorage storage, DataType<T> type, Shape shape, Access access) {
    super(storage, type, shape, access, null);
    this.device = device;
    owner = this;
  }

  DeviceView(DeviceView<?> parent, DataType<T> type, Shape shape, Access access) {
    super(parent.storage(), type, shape, access, parent);
    device = parent.device;
    owner = parent.owner;
  }

  void markAsTwin() {
    isTwin = true;
  }

  @Override
  protected DeviceArray<T> derive(Shape shape, Access access) {
    return new DeviceView<>(this, type(), shape, access);
  }

  @Override
  protected DeviceArray<T> self() {
    return this;
  }

  @Override
  public <U> DeviceArray<U> reinterpret(DataType<U> type) {
    return new DeviceView<>(this, type, reinterpreted(type), access());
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
  public DeviceArray<?> owner() {
    return owner;
  }

  @Override
  public boolean overlaps(DeviceArray<?> other) {
    View<?, ?, ?> view = View.of(other, "other array");
    return storage() == view.storage() && Overlap.sharesAByte(shape(), view.shape());
  }

  @Override
  public boolean isOpen() {
    return storage().isOpen();
  }

  @Override
  public T get(long... index) {
    checkReadable();
    return Elements.read(storage(), type(), byteOffsetOf(index));
  }

  @Override
  public void set(long index, T value) {
    set(new long[] {index}, value);
  }

  @Override
  public void set(long i, long j, T value) {
    set(new long[] {i, j}, value);
  }

  @Override
  public void set(long i, long j, long k, T value) {
    set(new long[] {i, j, k}, value);
  }

  @Override
  public void set(long[] index, T value) {
    requireNonNull(value, "value");
    checkWritable();
    Elements.write(storage(), type(), byteOffsetOf(index), value);
  }

  @Override
  public void atomicAdd(long index, T value) {
    requireNonNull(value, "value");
    checkReadable();
    checkWritable();
    if (type() != DataType.INT32 && type() != DataType.INT64) {
      throw new IllegalArgumentException("atomicAdd needs INT32 or INT64, but was given " + this);
    }
    if (!type().javaType().isInstance(value)) {
      throw new IllegalArgumentException(
          "atomicAdd cannot add a %s to %s".formatted(value.getClass().getSimpleName(), this));
    }
    Elements.update(storage(), type(), byteOffsetOf(new long[] {index}), old -> plus(old, value));
  }

  private T plus(T a, T b) {
    long sum = ((Number) a).longValue() + ((Number) b).longValue();
    return type().javaType().cast(a instanceof Long ? (Object) sum : (Object) (int) sum);
  }

  @Override
  public void close() {
    if (!isOwner()) {
      storage().allocation().noteViewClosed();
      return;
    }
    storage().close();
    if (isTwin) {
      device.mappings().remove(this);
    }
  }
}
