package dev.ferry.spark;

import dev.ferry.DeviceArray;
import dev.ferry.Event;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/** A batch's rows, and the pinned arrays in which its outputs arrive. */
final class BatchResult implements AutoCloseable {
  private record Output(DeviceColumn column, int width, HostPinnedArray<?> pinned) {}

  private final List<Row> rows;
  private final List<Output> outputs = new ArrayList<>();
  private @Nullable Event arrival;
  private List<MemorySegment> segments = List.of();
  private int next;

  BatchResult(List<Row> rows) {
    this.rows = rows;
  }

  /** Queues the download of one more output. */
  <T> void add(DeviceColumn column, int width, DeviceArray<T> source, Stream download) {
    HostPinnedArray<T> pinned =
        source.device().allocatePinned(source.type(), column.extents(rows.size(), width));
    outputs.add(new Output(column, width, pinned));
    download.copy(source, pinned);
  }

  /** Says that the outputs are complete once {@code event} is done. */
  void arrivesAt(Event event) {
    arrival = event;
  }

  /** Waits for the outputs, and returns false if {@code timeout} passes first. */
  boolean await(Duration timeout) throws InterruptedException {
    if (!Objects.requireNonNull(arrival).await(timeout)) {
      return false;
    }
    segments = outputs.stream().map(output -> output.pinned().segment()).toList();
    return true;
  }

  boolean hasNext() {
    return next < rows.size();
  }

  /** Returns the next row with its outputs, which must have been awaited. */
  Row next() {
    Row row = rows.get(next);
    int own = row.length();
    Object[] values = new Object[own + outputs.size()];
    for (int i = 0; i < own; i++) {
      values[i] = row.get(i);
    }
    for (int i = 0; i < outputs.size(); i++) {
      Output output = outputs.get(i);
      values[own + i] = output.column().read(segments.get(i), next, output.width());
    }
    next++;
    return RowFactory.create(values);
  }

  @Override
  public void close() {
    outputs.forEach(output -> output.pinned().close());
  }
}
