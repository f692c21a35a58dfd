package dev.ferry;

/**
 * An array in a device's memory, or a view of one. The host reaches it through a {@link Stream}.
 *
 * <p>The methods for single elements are meant for kernels, where they cost what an array access
 * does. Outside a kernel each waits for the work on that element and moves it alone ({@link
 * dev.ferry.spec.Rules#LAMBDA_9 LAMBDA-9}), which suits a result or a test but not a loop.
 *
 * @param <T> the Java type of one element
 */
public interface DeviceArray<T> extends NdArray<T>, AutoCloseable {
  /** Returns the device that holds the elements. It does not wait. */
  Device device();

  /**
   * Returns the array that was allocated: this one, unless it is a view. The owner has its own
   * access, which may be wider than this view's ({@link dev.ferry.spec.Rules#VIEW_6 VIEW-6}). It
   * does not wait.
   */
  DeviceArray<?> owner();

  /** Returns false once the owner or the device is closed. It does not wait. */
  boolean isOpen();

  /**
   * Returns whether any byte lies in both this view and {@code other}. Views that only interleave,
   * as the even and the odd elements do, do not overlap. It does not wait.
   */
  boolean overlaps(DeviceArray<?> other);

  /**
   * Returns one element. Outside a kernel, it waits for the work that writes the element.
   *
   * @throws IllegalArgumentException if there is not one index for each axis, or this view is
   *     {@code WRITE_ONLY}
   */
  T get(long... index);

  /**
   * Sets one element of an array of rank 1, as {@link #set(long[], Object)} does. Outside a kernel,
   * it waits for the work that reads or writes the element.
   */
  void set(long index, T value);

  /**
   * Sets one element of an array of rank 2, as {@link #set(long[], Object)} does. Outside a kernel,
   * it waits for the work that reads or writes the element.
   */
  void set(long i, long j, T value);

  /**
   * Sets one element of an array of rank 3, as {@link #set(long[], Object)} does. Outside a kernel,
   * it waits for the work that reads or writes the element.
   */
  void set(long i, long j, long k, T value);

  /**
   * Sets one element. Outside a kernel, it waits for the work that reads or writes the element.
   *
   * @throws IllegalArgumentException if there is not one index for each axis, or this view is
   *     {@code READ_ONLY}
   */
  void set(long[] index, T value);

  /**
   * Adds to one element, whatever other items or threads add to it at the same time. The sum wraps
   * round as Java's does. Outside a kernel, it waits for the work that reads or writes the element.
   *
   * @throws IllegalArgumentException unless this is a {@code READ_WRITE} view of rank 1, and of
   *     {@code INT32} or {@code INT64}
   */
  void atomicAdd(long index, T value);

  /**
   * Gives the memory back and ends every view, without waiting; work already called still completes
   * ({@link dev.ferry.spec.Rules#LIFE_1 LIFE-1}). Closing a view, or closing twice, does nothing.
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
