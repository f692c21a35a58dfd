package dev.ferry;

/**
 * An array in a device's memory, or a view of one. The host reaches it through a {@link Stream}.
 *
 * @param <T> the Java type of one element
 */
public interface DeviceArray<T> extends NdArray<T>, AutoCloseable {
  /** Returns the device that holds the elements. */
  Device device();

  /** Returns the array that was allocated: this one, unless it is a view. */
  DeviceArray<?> owner();

  /** Returns false once the owner or the device is closed. */
  boolean isOpen();

  /**
   * Gives the memory back and ends every view, without waiting; work already called still completes
   * (LIFE-1). Closing a view, or closing twice, does nothing.
   */
  @Override
  void close();

  @Override
  DeviceArray<T> subBuffer(long start, long length);

  @Override
  DeviceArray<T> slice(int axis, long from, long to);

  @Override
  DeviceArray<T> slice(int axis, long from, long to, long step);

  @Override
  DeviceArray<T> select(int axis, long index);

  @Override
  DeviceArray<T> permute(int... axes);

  @Override
  DeviceArray<T> transpose();

  @Override
  DeviceArray<T> reshape(long... extents);

  @Override
  DeviceArray<T> reshape(Layout layout, long... extents);

  @Override
  <U> DeviceArray<U> reinterpret(DataType<U> type);

  @Override
  DeviceArray<T> withAccess(Access access);

  @Override
  DeviceArray<T> named(String name);
}
