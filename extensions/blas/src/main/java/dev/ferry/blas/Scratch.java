package dev.ferry.blas;

import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.Layout;
import dev.ferry.Stream;
import java.util.ArrayList;
import java.util.List;

/** The arrays that one product needs for itself. Closing them does not wait for its work. */
final class Scratch implements AutoCloseable {
  private final Stream stream;
  private final List<DeviceArray<?>> arrays = new ArrayList<>();

  Scratch(Stream stream) {
    this.stream = stream;
  }

  <T> DeviceArray<T> zeros(DataType<T> type, long... extents) {
    return own(stream.device().allocate(type, extents));
  }

  <T> DeviceArray<T> rowMajorCopy(DeviceArray<T> view) {
    return own(stream.copyOf(view, Layout.ROW_MAJOR));
  }

  private <T> DeviceArray<T> own(DeviceArray<T> array) {
    arrays.add(array);
    return array.named("BLAS scratch");
  }

  @Override
  public void close() {
    arrays.forEach(DeviceArray::close);
  }
}
