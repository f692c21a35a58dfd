package dev.ferry.internal;

import static java.util.Objects.requireNonNull;

import dev.ferry.Access;
import dev.ferry.DataType;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What every array is: a storage, a shape and an access, with the checks of the VIEW rules.
 *
 * @param <T> the Java type of one element
 * @param <S> the kind of storage
 * @param <A> the kind of array that its views are
 */
public abstract class View<T, S extends Storage, A extends NdArray<T>> implements NdArray<T> {
  private static final int MAX_JAVA_LENGTH = Integer.MAX_VALUE - 8;

  private final S storage;
  private final DataType<T> type;
  private final Shape shape;
  private final Access access;
  private final boolean isOwner;
  private @Nullable String label;

  /** Makes the array that owns {@code storage} if {@code parent} is null, else a view of it. */
  protected View(
      S storage, DataType<T> type, Shape shape, Access access, @Nullable View<?, ?, ?> parent) {
    this.storage = storage;
    this.type = type;
    this.shape = shape;
    this.access = access;
    isOwner = parent == null;
    label = parent == null ? null : parent.label;
  }

  /** Returns {@code array} as what it is, unless somebody else implemented it. */
  public static <T> View<T, ?, ?> of(NdArray<T> array, String role) {
    if (requireNonNull(array, role) instanceof View<T, ?, ?> view) {
      return view;
    }
    throw new IllegalArgumentException(
        "The " + role + " is a " + array.getClass().getName() + ", which Ferry did not make");
  }

  /** Returns a view of the same storage and type. */
  protected abstract A derive(Shape shape, Access access);

  /** Returns this object. */
  protected abstract A self();

  /**
   * Packs the elements of {@code part} into {@code target} in row-major order, after their work.
   */
  protected abstract void pack(Shape part, MemorySegment target);

  /** Returns the bytes that this view shares. */
  public final S storage() {
    return storage;
  }

  /** Returns where the elements lie. */
  public final Shape shape() {
    return shape;
  }

  /** Returns whether this is the array that was allocated, not a view of it. */
  protected final boolean isOwner() {
    return isOwner;
  }

  /** Throws if the storage is closed (LIFE-3). */
  public final void checkOpen() {
    if (!storage.isOpen()) {
      throw new IllegalStateException("Array '" + name() + "' is closed");
    }
  }

  /** Throws unless this view is open and may be read (VIEW-6). */
  public final void checkReadable() {
    checkOpen();
    if (access == Access.WRITE_ONLY) {
      throw new IllegalArgumentException("'" + name() + "' is WRITE_ONLY, and cannot be read");
    }
  }

  /** Throws unless this view is open and may be written (VIEW-6). */
  public final void checkWritable() {
    checkOpen();
    if (access == Access.READ_ONLY) {
      throw new IllegalArgumentException("'" + name() + "' is READ_ONLY, and cannot be written");
    }
  }

  /** Throws unless this view is contiguous in either layout, which {@code use} needs. */
  public final void checkContiguous(String use) {
    if (!shape.isContiguous()) {
      throw new IllegalArgumentException(
          "%s needs a contiguous array, but '%s' has %s".formatted(use, name(), shape));
    }
  }

  @Override
  public final DataType<T> type() {
    return type;
  }

  @Override
  public final int rank() {
    return shape.rank();
  }

  @Override
  public final long[] extents() {
    return shape.extents();
  }

  @Override
  public final long extent(int axis) {
    return shape.extent(checkAxis(axis));
  }

  @Override
  public final long stride(int axis) {
    return shape.stride(checkAxis(axis));
  }

  @Override
  public final long length() {
    return shape.length();
  }

  @Override
  public final long byteSize() {
    return shape.byteSize();
  }

  @Override
  public final boolean isContiguous(Layout layout) {
    return shape.isContiguous(layout);
  }

  @Override
  public final Access access() {
    return access;
  }

  @Override
  public final String name() {
    String own = label;
    return own == null ? storage.name() : own;
  }

  @Override
  public final A named(String name) {
    requireNonNull(name, "name");
    checkOpen();
    if (isOwner) {
      storage.rename(name);
    } else {
      label = name;
    }
    return self();
  }

  @Override
  public final A subBuffer(long start, long length) {
    checkOpen();
    checkContiguous("subBuffer");
    if (start < 0 || length < 0 || start > length() - length) {
      throw new IndexOutOfBoundsException(
          "subBuffer(%s, %s) does not fit in '%s' (%s elements)"
              .formatted(start, length, name(), length()));
    }
    int size = type.byteSize();
    return derive(Shape.line(size, shape.byteOffset() + start * size, length), access);
  }

  @Override
  public final A slice(int axis, long from, long to) {
    return slice(axis, from, to, 1);
  }

  @Override
  public final A slice(int axis, long from, long to, long step) {
    checkOpen();
    long extent = extent(axis);
    if (step < 1) {
      throw new IllegalArgumentException("The step of a slice must be at least 1, not " + step);
    }
    if (from < 0 || to < from || to > extent) {
      throw new IndexOutOfBoundsException(
          "The slice [%s, %s) does not fit in axis %s of '%s' (extent %s)"
              .formatted(from, to, axis, name(), extent));
    }

    return derive(shape.slice(axis, from, to, step), access);
  }

  @Override
  public final A select(int axis, long index) {
    checkOpen();
    checkIndex(checkAxis(axis), index);
    return derive(shape.select(axis, index), access);
  }

  @Override
  public final A permute(int... callers) {
    int[] axes = callers.clone();
    checkOpen();
    int seen = 0;
    for (int axis : axes) {
      seen |= axis >= 0 && axis < rank() ? 1 << axis : 0;
    }
    if (axes.length != rank() || Integer.bitCount(seen) != rank()) {
      throw new IllegalArgumentException(
          "permute(%s) must name each of the %s axes of '%s' once"
              .formatted(Arrays.toString(axes), rank(), name()));
    }
    return derive(shape.permute(axes), access);
  }

  @Override
  public final A transpose() {
    int[] axes = new int[rank()];
    Arrays.setAll(axes, k -> axes.length - 1 - k);
    return permute(axes);
  }

  @Override
  public final A reshape(long... extents) {
    return reshape(Layout.ROW_MAJOR, extents);
  }

  @Override
  public final A reshape(Layout layout, long... extents) {
    checkOpen();
    Shape reshaped = Shape.dense(type.byteSize(), shape.byteOffset(), layout, extents);
    if (!shape.isContiguous(layout)) {
      throw new IllegalArgumentException(
          "reshape needs an array that is contiguous in %s, but '%s' has %s. Use copyOf with that layout first"
              .formatted(layout, name(), shape));
    }
    if (reshaped.length() != length()) {
      throw new IllegalArgumentException(
          "Extents %s hold %s elements, but '%s' has %s"
              .formatted(Arrays.toString(extents), reshaped.length(), name(), length()));
    }
    return derive(reshaped, access);
  }

  /** Returns the shape of {@code reinterpret(other)}, after its checks (VIEW-5). */
  protected final Shape reinterpreted(DataType<?> other) {
    int size = other.byteSize();
    checkOpen();
    checkContiguous("reinterpret");
    if (shape.byteOffset() % size != 0 || byteSize() % size != 0) {
      throw new IllegalArgumentException(
          "%s needs multiples of %s bytes, but '%s' has %s bytes from byte %s"
              .formatted(other, size, name(), byteSize(), shape.byteOffset()));
    }
    return Shape.line(size, shape.byteOffset(), byteSize() / size);
  }

  @Override
  public final A withAccess(Access narrower) {
    requireNonNull(narrower, "access");
    checkOpen();
    if (access != Access.READ_WRITE && access != narrower) {
      throw new IllegalArgumentException(
          "'%s' is %s, and access can only narrow: it cannot become %s"
              .formatted(name(), access, narrower));
    }
    return derive(shape, narrower);
  }

  @Override
  public final double[] toDoubleArray() {
    double[] elements = new double[lengthAs(Double.class, "toDoubleArray")];
    pack(shape, MemorySegment.ofArray(elements));
    return elements;
  }

  @Override
  public final float[] toFloatArray() {
    float[] elements = new float[lengthAs(Float.class, "toFloatArray")];
    pack(shape, MemorySegment.ofArray(elements));
    return elements;
  }

  @Override
  public final long[] toLongArray() {
    long[] elements = new long[lengthAs(Long.class, "toLongArray")];
    pack(shape, MemorySegment.ofArray(elements));
    return elements;
  }

  @Override
  public final int[] toIntArray() {
    int[] elements = new int[lengthAs(Integer.class, "toIntArray")];
    pack(shape, MemorySegment.ofArray(elements));
    return elements;
  }

  @Override
  public final short[] toShortArray() {
    short[] elements = new short[lengthAs(Short.class, "toShortArray")];
    pack(shape, MemorySegment.ofArray(elements));
    return elements;
  }

  @Override
  public final byte[] toByteArray() {
    Class<?> box = type == DataType.BOOL ? Boolean.class : Byte.class;
    byte[] elements = new byte[lengthAs(box, "toByteArray")];
    pack(shape, MemorySegment.ofArray(elements));
    return elements;
  }

  private int lengthAs(Class<?> box, String call) {
    checkReadable();
    if (type.javaType() != box) {
      throw new IllegalArgumentException(
          "%s needs %s elements, but was called on %s. Use convert or reinterpret first"
              .formatted(call, box.getSimpleName(), this));
    }
    if (length() > MAX_JAVA_LENGTH) {
      throw new IllegalArgumentException(
          "%s has %s elements, and a Java array holds at most %s. Copy it to a segment instead"
              .formatted(this, length(), MAX_JAVA_LENGTH));
    }
    return (int) length();
  }

  @Override
  public final String preview() {
    checkReadable();
    return Preview.of(this);
  }

  /** Returns where in the storage an element starts, after checking its index. */
  protected final long byteOffsetOf(long[] index) {
    if (index.length != rank()) {
      throw new IllegalArgumentException(
          "'%s' has rank %s and needs one index for each axis, but was given %s"
              .formatted(name(), rank(), Arrays.toString(index)));
    }
    long element = 0;
    for (int axis = 0; axis < index.length; axis++) {
      long position = index[axis];
      checkIndex(axis, position);
      element += position * shape.stride(axis);
    }
    return shape.byteOffset() + element * type.byteSize();
  }

  private void checkIndex(int axis, long index) {
    if (index < 0 || index >= shape.extent(axis)) {
      throw new IndexOutOfBoundsException(
          "Index %s is outside axis %s of '%s' (extent %s)"
              .formatted(index, axis, name(), shape.extent(axis)));
    }
  }

  private int checkAxis(int axis) {
    if (axis < 0 || axis >= rank()) {
      throw new IndexOutOfBoundsException(
          "There is no axis %s in '%s' (rank %s)".formatted(axis, name(), rank()));
    }
    return axis;
  }

  @Override
  public final String toString() {
    return "'" + name() + "' " + type + Arrays.toString(shape.extents());
  }
}
