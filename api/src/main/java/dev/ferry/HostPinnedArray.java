package dev.ferry;

/**
 * An array in host memory that a device copies to and from directly, while the caller goes on.
 *
 * @param <T> the Java type of one element
 */
public interface HostPinnedArray<T> extends HostArray<T>, AutoCloseable {
  /** Returns the device that pinned the memory. It does not wait. */
  Device device();

  /**
   * Returns the array that was allocated: this one, unless it is a view. The owner has its own
   * access, which may be wider than this view's ({@link dev.ferry.spec.Rules#VIEW_6 VIEW-6}). It
   * does not wait.
   */
  HostPinnedArray<?> owner();

  /** Returns false once the owner or the device is closed. It does not wait. */
  boolean isOpen();

  /**
   * Gives the memory back and ends every view and segment, without waiting; work already called
   * still completes ({@link dev.ferry.spec.Rules#LIFE_1 LIFE-1}, {@link dev.ferry.spec.Rules#LIFE_2
   * LIFE-2}). Closing a view, or closing twice, does nothing. An array from {@link Device#pin}
   * waits for its work instead, and leaves the memory as it is ({@link dev.ferry.spec.Rules#PIN_1
   * PIN-1}).
   */
  @Override
  void close();

  @Override
  HostPinnedArray<T> subBuffer(long start, long length);

  @Override
  HostPinnedArray<T> slice(int axis, long from, long to);

  @Override
  HostPinnedArray<T> slice(int axis, long from, long to, long step);

  @Override
  HostPinnedArray<T> select(int axis, long index);

  @Override
  HostPinnedArray<T> permute(int... axes);

  @Override
  HostPinnedArray<T> transpose();

  @Override
  HostPinnedArray<T> reshape(long... extents);

  @Override
  HostPinnedArray<T> reshape(Layout layout, long... extents);

  @Override
  <U> HostPinnedArray<U> reinterpret(DataType<U> type);

  @Override
  HostPinnedArray<T> withAccess(Access access);

  @Override
  HostPinnedArray<T> named(String name);
}
