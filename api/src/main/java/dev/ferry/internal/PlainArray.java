package dev.ferry.internal;

import dev.ferry.Access;
import dev.ferry.DataType;
import dev.ferry.HostArray;
import dev.ferry.Layout;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An array over the caller's own memory.
 *
 * @param <T> the Java type of one element
 */
public final class PlainArray<T> extends HostView<T, PlainStorage, HostArray<T>> {
  private PlainArray(
      PlainStorage storage,
      DataType<T> type,
      Shape shape,
      Access access,
      @Nullable View<?, ?, ?> parent) {
    super(storage, type, shape, access, parent);
  }

  /** Wraps {@code segment} at rank 1 (ARRAY-6). */
  public static <T> HostArray<T> wrap(DataType<T> type, MemorySegment segment) {
    int size = type.byteSize();
    if (segment.byteSize() % size != 0) {
      throw new IllegalArgumentException(
          "A segment of %s bytes is not a whole number of %s elements, which are %s bytes each"
              .formatted(segment.byteSize(), type, size));
    }
    PlainArray<T> array =
        new PlainArray<>(
            new PlainStorage(segment),
            type,
            Shape.line(size, 0, segment.byteSize() / size),
            segment.isReadOnly() ? Access.READ_ONLY : Access.READ_WRITE,
            null);
    array.checkOpen();
    return array;
  }

  @Override
  protected HostArray<T> derive(Shape shape, Access access) {
    return new PlainArray<>(storage(), type(), shape, access, this);
  }

  @Override
  protected HostArray<T> self() {
    return this;
  }

  @Override
  protected void pack(Shape part, MemorySegment target) {
    var _ = storage().bytes();
    MemorySegment span = storage().readOnlySegment(part.byteOffset(), part.spanBytes());
    if (part.isContiguous(Layout.ROW_MAJOR)) {
      target.copyFrom(span);
      return;
    }
    int size = part.elementBytes();
    long row = part.extent(part.rank() - 1);
    long step = part.stride(part.rank() - 1) * size;
    for (long first = 0; first < part.length(); first += row) {
      long start = part.byteOffsetOf(first) - part.byteOffset();
      for (long k = 0; k < row; k++) {
        MemorySegment.copy(span, start + k * step, target, (first + k) * size, size);
      }
    }
  }

  @Override
  public <U> HostArray<U> reinterpret(DataType<U> type) {
    return new PlainArray<>(storage(), type, reinterpreted(type), access(), this);
  }
}
