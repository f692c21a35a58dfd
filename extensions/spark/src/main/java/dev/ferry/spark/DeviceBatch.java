package dev.ferry.spark;

import static java.util.Objects.requireNonNull;

import dev.ferry.Access;
import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import dev.ferry.spark.DeviceColumn.Form;
import org.jspecify.annotations.Nullable;

/** The device arrays of one batch, which stay open while its work is being queued. */
final class DeviceBatch implements Batch, AutoCloseable {
  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  private final Batcher batcher;
  private final Signature signature;
  private final Batcher.Rows rows;
  private final Stream stream;
  private final @Nullable DeviceArray<?>[] arrays;
  private boolean closed;

  DeviceBatch(Batcher batcher, Batcher.Rows rows, Stream stream) {
    this.batcher = batcher;
    this.rows = rows;
    this.stream = stream;
    signature = batcher.signature();
    arrays = new DeviceArray<?>[signature.columns().size()];
  }

  /** Queues the upload of every input on {@code upload}. */
  void upload(Stream upload) {
    for (int i = 0; i < signature.inputCount(); i++) {
      upload(i, allocate(i), upload);
    }
  }

  private <T> void upload(int index, DeviceArray<T> target, Stream upload) {
    try (HostPinnedArray<T> pinned =
        stream.device().allocatePinned(target.type(), extents(index))) {
      batcher.pack(rows, index, pinned.segment());
      upload.copy(pinned, target);
    }
  }

  /** Queues the download of every output on {@code download}, into {@code result}. */
  void download(Stream download, BatchResult result) {
    for (int i = signature.inputCount(); i < arrays.length; i++) {
      DeviceColumn output = signature.columns().get(i);
      DeviceArray<?> array = arrays[i];
      if (array == null) {
        throw new IllegalStateException(
            "The function did not compute output '%s'. Get it with batch.column, and write it."
                .formatted(output.name()));
      }
      result.add(output, batcher.width(i), array, download);
    }
  }

  @Override
  public long rows() {
    return rows.list().size();
  }

  @Override
  public Stream stream() {
    return stream;
  }

  @Override
  public <T> DeviceArray<T> column(String name, DataType<T> type) {
    int index = find(name, type);
    if (batcher.width(index) == Batcher.UNKNOWN) {
      throw new IllegalArgumentException(
          "Output '%s' needs a width. Get it with batch.column(name, type, width)."
              .formatted(name));
    }
    return view(index);
  }

  @Override
  public <T> DeviceArray<T> column(String name, DataType<T> type, long width) {
    int index = find(name, type);
    if (signature.columns().get(index).form() == Form.NUMBER) {
      throw new IllegalArgumentException(
          "Column '%s' holds one number a row, so it takes no width.".formatted(name));
    }
    if (width < 0 || width > LONGEST_ARRAY) {
      throw new IllegalArgumentException(
          "The width of column '%s' must be from 0 to %s, but is %s."
              .formatted(name, LONGEST_ARRAY, width));
    }
    batcher.requireWidth(index, (int) width);
    return view(index);
  }

  private int find(String name, DataType<?> type) {
    requireNonNull(name, "name");
    requireNonNull(type, "type");
    if (closed) {
      throw new IllegalStateException(
          "Column '%s' is gone: a batch ends when its function returns.".formatted(name));
    }
    int index = signature.indexOf(name);
    DataType<?> held = signature.columns().get(index).element().type();
    if (held != type) {
      throw new IllegalArgumentException(
          "Column '%s' holds %s, not %s. Ask for %s, or change the column's type."
              .formatted(name, held, type, held));
    }
    return index;
  }

  /** Always a view, so that a caller who closes it out of habit closes nothing. */
  @SuppressWarnings("unchecked") // find has checked the type.
  private <T> DeviceArray<T> view(int index) {
    DeviceArray<?> array = arrays[index];
    return (DeviceArray<T>)
        (array == null ? allocate(index) : array)
            .withAccess(index < signature.inputCount() ? Access.READ_ONLY : Access.READ_WRITE)
            .slice(0, 0, rows());
  }

  private DeviceArray<?> allocate(int index) {
    DeviceColumn column = signature.columns().get(index);
    DeviceArray<?> array =
        stream.device().allocate(column.element().type(), extents(index)).named(column.name());
    arrays[index] = array;
    return array;
  }

  private long[] extents(int index) {
    return signature.columns().get(index).extents(rows(), batcher.width(index));
  }

  @Override
  public void close() {
    closed = true;
    for (DeviceArray<?> array : arrays) {
      if (array != null) {
        array.close();
      }
    }
  }
}
