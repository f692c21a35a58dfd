package dev.ferry;

import dev.ferry.internal.PlainArray;
import java.lang.foreign.MemorySegment;

/**
 * An array that the host can address, or a view of one.
 *
 * <p>The {@code of} methods wrap the caller's memory at rank 1, without copying it. Ferry is
 * finished with such memory when a call returns ({@link dev.ferry.spec.Rules#COPY_4 COPY-4}).
 *
 * @param <T> the Java type of one element
 */
public interface HostArray<T> extends NdArray<T> {
  /** Wraps {@code array} as {@code INT8}. It does not wait. */
  static HostArray<Byte> of(byte[] array) {
    return of(DataType.INT8, MemorySegment.ofArray(array));
  }

  /** Wraps {@code array} as {@code INT16}. It does not wait. */
  static HostArray<Short> of(short[] array) {
    return of(DataType.INT16, MemorySegment.ofArray(array));
  }

  /** Wraps {@code array} as {@code INT32}. It does not wait. */
  static HostArray<Integer> of(int[] array) {
    return of(DataType.INT32, MemorySegment.ofArray(array));
  }

  /** Wraps {@code array} as {@code INT64}. It does not wait. */
  static HostArray<Long> of(long[] array) {
    return of(DataType.INT64, MemorySegment.ofArray(array));
  }

  /** Wraps {@code array} as {@code FLOAT32}. It does not wait. */
  static HostArray<Float> of(float[] array) {
    return of(DataType.FLOAT32, MemorySegment.ofArray(array));
  }

  /** Wraps {@code array} as {@code FLOAT64}. It does not wait. */
  static HostArray<Double> of(double[] array) {
    return of(DataType.FLOAT64, MemorySegment.ofArray(array));
  }

  /**
   * Wraps {@code segment}, in native byte order and at any alignment. A read-only segment gives a
   * {@code READ_ONLY} array ({@link dev.ferry.spec.Rules#ARRAY_6 ARRAY-6}). It does not wait.
   *
   * @throws IllegalArgumentException if the segment is not a whole number of elements long
   */
  static <T> HostArray<T> of(DataType<T> type, MemorySegment segment) {
    return PlainArray.wrap(type, segment);
  }

  /**
   * Returns one element. If the memory is pinned, it first waits for the work that writes the
   * element ({@link dev.ferry.spec.Rules#ORDER_4 ORDER-4}).
   *
   * @throws IllegalArgumentException if there is not one index for each axis, or this view is
   *     {@code WRITE_ONLY}
   */
  T get(long... index);

  /**
   * Sets one element of an array of rank 1, as {@link #set(long[], Object)} does. If the memory is
   * pinned, it waits for the work that reads or writes the element.
   */
  void set(long index, T value);

  /**
   * Sets one element of an array of rank 2, as {@link #set(long[], Object)} does. If the memory is
   * pinned, it waits for the work that reads or writes the element.
   */
  void set(long i, long j, T value);

  /**
   * Sets one element of an array of rank 3, as {@link #set(long[], Object)} does. If the memory is
   * pinned, it waits for the work that reads or writes the element.
   */
  void set(long i, long j, long k, T value);

  /**
   * Sets one element. If the memory is pinned, it waits for the work that reads or writes the
   * element ({@link dev.ferry.spec.Rules#ORDER_4 ORDER-4}).
   *
   * @throws IllegalArgumentException if there is not one index for each axis, or this view is
   *     {@code READ_ONLY}
   */
  void set(long[] index, T value);

  /**
   * Returns exactly this view's bytes, read-only if the view is ({@link dev.ferry.spec.Rules#VIEW_7
   * VIEW-7}). If the memory is pinned, it first waits for the work that writes those bytes, and for
   * the work that reads them unless the view is read-only ({@link dev.ferry.spec.Rules#ORDER_4
   * ORDER-4}). Call it again after queuing more work: using a kept segment while that work runs is
   * a race.
   *
   * @throws IllegalArgumentException if this view is not contiguous, or is {@code WRITE_ONLY}
   */
  MemorySegment segment();

  @Override
  HostArray<T> subBuffer(long start, long length);

  @Override
  HostArray<T> slice(int axis, long from, long to);

  @Override
  HostArray<T> slice(int axis, long from, long to, long step);

  @Override
  HostArray<T> select(int axis, long index);

  @Override
  HostArray<T> permute(int... axes);

  @Override
  HostArray<T> transpose();

  @Override
  HostArray<T> reshape(long... extents);

  @Override
  HostArray<T> reshape(Layout layout, long... extents);

  @Override
  <U> HostArray<U> reinterpret(DataType<U> type);

  @Override
  HostArray<T> withAccess(Access access);

  @Override
  HostArray<T> named(String name);
}
