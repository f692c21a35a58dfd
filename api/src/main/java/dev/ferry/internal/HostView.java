package dev.ferry.internal;

import static java.util.Objects.requireNonNull;

import dev.ferry.Access;
import dev.ferry.DataType;
import dev.ferry.HostArray;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Element access, for plain and pinned arrays alike.
 *
 * @param <T> the Java type of one element
 * @param <S> the kind of storage
 * @param <A> the kind of array that its views are
 */
public abstract class HostView<T, S extends HostStorage, A extends HostArray<T>>
    extends View<T, S, A> implements HostArray<T> {

  /** Makes the array that owns {@code storage} if {@code parent} is null, else a view of it. */
  protected HostView(
      S storage, DataType<T> type, Shape shape, Access access, @Nullable View<?, ?, ?> parent) {
    super(storage, type, shape, access, parent);
  }

  @Override
  public final T get(long... index) {
    checkReadable();
    return storage().read(type(), byteOffsetOf(index));
  }

  @Override
  public final void set(long index, T value) {
    set(new long[] {index}, value);
  }

  @Override
  public final void set(long i, long j, T value) {
    set(new long[] {i, j}, value);
  }

  @Override
  public final void set(long i, long j, long k, T value) {
    set(new long[] {i, j, k}, value);
  }

  @Override
  public final void set(long[] index, T value) {
    requireNonNull(value, "value");
    checkWritable();
    storage().write(type(), byteOffsetOf(index), value);
  }

  @Override
  public final MemorySegment segment() {
    checkReadable();
    checkContiguous("segment()");
    long byteOffset = shape().byteOffset();
    return access() == Access.READ_ONLY
        ? storage().readOnlySegment(byteOffset, byteSize())
        : storage().segment(byteOffset, byteSize());
  }
}
