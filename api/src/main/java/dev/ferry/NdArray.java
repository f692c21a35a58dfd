package dev.ferry;

/**
 * An array of rank 0 to 8, or a view of one, in device, pinned or plain host memory.
 *
 * <p>Extents, indices and strides count elements. A view shares its parent's storage, costs no
 * driver call, may start at any element, and owns nothing ({@link dev.ferry.spec.Rules#VIEW_1
 * VIEW-1}). An axis or a range outside the array throws {@link IndexOutOfBoundsException}; indices
 * are never negative or clamped.
 *
 * @param <T> the Java type of one element
 */
public interface NdArray<T> {
  /** Returns the type of the elements. It does not wait. */
  DataType<T> type();

  /** Returns the number of axes. It does not wait. */
  int rank();

  /** Returns a copy of the extents. It does not wait. */
  long[] extents();

  /** Returns the number of elements along {@code axis}. It does not wait. */
  long extent(int axis);

  /** Returns the distance in elements between neighbours along {@code axis}. It does not wait. */
  long stride(int axis);

  /** Returns the number of elements, which is 1 at rank 0. It does not wait. */
  long length();

  /** Returns {@link #length()} times the size of an element. It does not wait. */
  long byteSize();

  /**
   * Returns whether the elements lie without gaps in {@code layout}'s order, as in NumPy. It does
   * not wait.
   */
  boolean isContiguous(Layout layout);

  /** Returns what may be done through this view. It does not wait. */
  Access access();

  /**
   * Returns the label in messages and profiles: its own, else its parent's, else "unnamed". It does
   * not wait.
   */
  String name();

  /**
   * Returns {@code length} elements from {@code start}, counted in storage order, at rank 1 ({@link
   * dev.ferry.spec.Rules#VIEW_3 VIEW-3}). It does not wait.
   *
   * @throws IllegalArgumentException if this array is contiguous in neither layout
   */
  NdArray<T> subBuffer(long start, long length);

  /** Returns the indices {@code [from, to)} of {@code axis}. It does not wait. */
  NdArray<T> slice(int axis, long from, long to);

  /**
   * Returns every {@code step}th of the indices {@code [from, to)} of {@code axis}. It does not
   * wait.
   *
   * @throws IllegalArgumentException if {@code step} is less than 1
   */
  NdArray<T> slice(int axis, long from, long to, long step);

  /**
   * Returns the elements at {@code index} of {@code axis}, with that axis removed. It does not
   * wait.
   */
  NdArray<T> select(int axis, long index);

  /**
   * Returns a view whose axis {@code k} is this array's {@code axes[k]}. It does not wait.
   *
   * @throws IllegalArgumentException if {@code axes} does not name each axis once
   */
  NdArray<T> permute(int... axes);

  /** Returns a view with the axes reversed. It does not wait. */
  NdArray<T> transpose();

  /** Returns {@code reshape(Layout.ROW_MAJOR, extents)}. It does not wait. */
  NdArray<T> reshape(long... extents);

  /**
   * Returns the same storage with other extents. It never copies ({@link
   * dev.ferry.spec.Rules#VIEW_4 VIEW-4}). It does not wait.
   *
   * @throws IllegalArgumentException if this array is not contiguous in {@code layout}, or {@code
   *     extents} hold another number of elements
   */
  NdArray<T> reshape(Layout layout, long... extents);

  /**
   * Returns the same bytes as elements of {@code type}, at rank 1 ({@link
   * dev.ferry.spec.Rules#VIEW_5 VIEW-5}). It does not wait.
   *
   * @throws IllegalArgumentException if this array is not contiguous, or its byte offset or size is
   *     no multiple of the new element's size
   */
  <U> NdArray<U> reinterpret(DataType<U> type);

  /**
   * Returns a view that allows only {@code access} ({@link dev.ferry.spec.Rules#VIEW_6 VIEW-6}). It
   * does not wait. Access guards against mistakes only: whoever has a view of a device or pinned
   * array can reach all of the array through {@code owner()}.
   *
   * @throws IllegalArgumentException if that would allow something that this view does not
   */
  NdArray<T> withAccess(Access access);

  /** Labels this array or view, and returns it. It does not wait. */
  NdArray<T> named(String name);

  /**
   * Waits for the work that writes the elements, and returns a copy of them in row-major order
   * ({@link dev.ferry.spec.Rules#READ_1 READ-1}). No stream is involved, so other work does not
   * hold it up.
   *
   * @throws IllegalArgumentException if the elements are not {@code Double}s, there are more than a
   *     Java array holds, or this view is {@code WRITE_ONLY}
   */
  double[] toDoubleArray();

  /**
   * Does what {@link #toDoubleArray} does, for {@code FLOAT32}. It waits for the work that writes
   * the elements.
   */
  float[] toFloatArray();

  /**
   * Does what {@link #toDoubleArray} does, for {@code INT64} and the bits of {@code UINT64}. It
   * waits for the work that writes the elements.
   */
  long[] toLongArray();

  /**
   * Does what {@link #toDoubleArray} does, for {@code INT32} and the bits of {@code UINT32}. It
   * waits for the work that writes the elements.
   */
  int[] toIntArray();

  /**
   * Does what {@link #toDoubleArray} does, for the bits of any type of two bytes. It waits for the
   * work that writes the elements.
   */
  short[] toShortArray();

  /**
   * Does what {@link #toDoubleArray} does, for the bits of any type of one byte. It waits for the
   * work that writes the elements.
   */
  byte[] toByteArray();

  /**
   * Returns the elements as text, laid out as NumPy prints them. Above 1,000 elements it shows, and
   * moves, only the first and last three along each axis ({@link dev.ferry.spec.Rules#READ_2
   * READ-2}). It waits as {@link #toDoubleArray} does.
   *
   * @throws IllegalArgumentException if this view is {@code WRITE_ONLY}
   */
  String preview();
}
