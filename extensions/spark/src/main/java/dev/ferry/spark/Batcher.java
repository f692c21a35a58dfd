package dev.ferry.spark;

import dev.ferry.spark.DeviceColumn.Form;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Cuts one partition into batches of a bounded size, and holds its columns to one width each. */
final class Batcher {
  /** The width of a column that has had no value yet. */
  static final int UNKNOWN = -1;

  private static final int MOST_ROWS = 1 << 30;

  private final Iterator<Row> source;
  private final Signature signature;
  private final long batchBytes;
  private final int partition;
  private final HeapSize heapSize;
  private final int[] widths;
  private @Nullable Row leftOver;
  private long rowsTaken;

  /**
   * The rows of one batch.
   *
   * @param first the number of rows before them in the partition
   */
  record Rows(List<Row> list, long first) {}

  Batcher(Iterator<Row> source, Signature signature, long batchBytes, int partition) {
    this.source = source;
    this.signature = signature;
    this.batchBytes = batchBytes;
    this.partition = partition;
    heapSize = HeapSize.forType(signature.frame());
    widths =
        signature.columns().stream()
            .mapToInt(column -> column.form() == Form.NUMBER ? 1 : UNKNOWN)
            .toArray();
  }

  Signature signature() {
    return signature;
  }

  boolean hasNext() {
    return leftOver != null || source.hasNext();
  }

  /** Until the function has told every output's width, a row's size is unknown, so it takes one. */
  Rows next() {
    Row first = take();
    if (rowsTaken == 0) {
      for (int i = 0; i < signature.inputCount(); i++) {
        DeviceColumn input = signature.columns().get(i);
        widths[i] = input.widthOf(valueOf(input, first, 0));
      }
    }
    int mostRows = MOST_ROWS;
    long deviceBytes = 0;
    for (int i = 0; i < widths.length; i++) {
      if (widths[i] == UNKNOWN) {
        mostRows = 1;
      } else {
        deviceBytes += (long) widths[i] * signature.columns().get(i).element().type().byteSize();
      }
    }
    List<Row> rows = new ArrayList<>();
    rows.add(first);
    long room = batchBytes - deviceBytes - heapSize.of(first);
    while (rows.size() < mostRows && source.hasNext()) {
      Row row = source.next();
      room -= deviceBytes + heapSize.of(row);
      if (room < 0) {
        leftOver = row;
        break;
      }
      rows.add(row);
    }
    rowsTaken += rows.size();
    return new Rows(rows, rowsTaken - rows.size());
  }

  private Row take() {
    Row row = leftOver == null ? source.next() : leftOver;
    leftOver = null;
    return row;
  }

  int width(int index) {
    return widths[index];
  }

  /** Gives a column its width, or checks the one that it has. */
  void requireWidth(int index, int width) {
    if (widths[index] == UNKNOWN) {
      widths[index] = width;
    } else if (widths[index] != width) {
      throw new IllegalArgumentException(
          "Column '%s' has a width of %s in partition %s, but the function asked for %s."
              .formatted(signature.columns().get(index).name(), widths[index], partition, width));
    }
  }

  /** Writes an input's values into {@code target}, row after row. */
  void pack(Rows rows, int index, MemorySegment target) {
    DeviceColumn input = signature.columns().get(index);
    int width = widths[index];
    for (int i = 0; i < rows.list().size(); i++) {
      long number = rows.first() + i;
      Object value = valueOf(input, rows.list().get(i), number);
      if (input.widthOf(value) != width) {
        throw new IllegalArgumentException(
            "Column '%s' is ragged: it has %s elements in %s, but %s in the rows before. Pad or filter it to one length."
                .formatted(input.name(), input.widthOf(value), place(number), width));
      }
      int missing = input.write(value, target, (long) i * width);
      if (missing >= 0) {
        throw new IllegalArgumentException(
            "Column '%s' has a null at element %s in %s. A device has no nulls, so replace or filter them first."
                .formatted(input.name(), missing, place(number)));
      }
    }
  }

  /** A schema from Parquet calls every column nullable, so only the values can tell. */
  private Object valueOf(DeviceColumn input, Row row, long number) {
    Object value = row.get(input.position());
    if (value == null) {
      throw new IllegalArgumentException(
          "Column '%s' is null in %s. A device has no nulls, so fill or drop them first, as with frame.na()."
              .formatted(input.name(), place(number)));
    }
    return value;
  }

  private String place(long row) {
    return "row " + row + " of partition " + partition;
  }
}
