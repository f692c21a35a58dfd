package dev.ferry.spark;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The columns of one call of {@code withColumns}, checked on the driver.
 *
 * @param columns the inputs, and then the outputs
 */
record Signature(StructType frame, List<DeviceColumn> columns, int inputCount, NameRule names)
    implements Serializable {

  static Signature of(StructType frame, List<String> inputs, StructType outputs, NameRule names) {
    List<DeviceColumn> columns = new ArrayList<>();
    for (String name : inputs) {
      int position = positionOf(requireNonNull(name, "inputs holds a null"), frame, names);
      if (columns.stream().anyMatch(column -> column.position() == position)) {
        throw new IllegalArgumentException("Input '" + name + "' is listed twice.");
      }
      columns.add(DeviceColumn.of(frame.apply(position), position));
    }
    if (outputs.isEmpty()) {
      throw new IllegalArgumentException(
          "There is no output. Declare one, as in StructType.fromDDL(\"score float\").");
    }
    for (int i = 0; i < outputs.length(); i++) {
      StructField field = outputs.apply(i);
      if (matches(field.name(), frame, names).length > 0) {
        throw new IllegalArgumentException(
            "The frame already has a column '%s'. Give the output another name."
                .formatted(field.name()));
      }
      if (matches(field.name(), outputs, names).length > 1) {
        throw new IllegalArgumentException("Output '" + field.name() + "' is declared twice.");
      }
      columns.add(DeviceColumn.of(field, frame.length() + i));
    }
    return new Signature(frame, List.copyOf(columns), inputs.size(), names);
  }

  private static int positionOf(String name, StructType frame, NameRule names) {
    int[] found = matches(name, frame, names);
    if (found.length == 0) {
      throw new IllegalArgumentException(
          "The frame has no column '%s'. Its columns are %s."
              .formatted(name, Arrays.toString(frame.fieldNames())));
    }
    if (found.length > 1) {
      throw new IllegalArgumentException(
          "The frame has %s columns named '%s'. Rename or drop all but one."
              .formatted(found.length, name));
    }
    return found[0];
  }

  private static int[] matches(String name, StructType schema, NameRule names) {
    return IntStream.range(0, schema.length())
        .filter(i -> names.same(name, schema.apply(i).name()))
        .toArray();
  }

  int outputCount() {
    return columns.size() - inputCount;
  }

  /** Returns where {@code name} is in {@link #columns}. */
  int indexOf(String name) {
    for (int i = 0; i < columns.size(); i++) {
      if (names.same(name, columns.get(i).name())) {
        return i;
      }
    }
    List<String> all = columns.stream().map(DeviceColumn::name).toList();
    throw new IllegalArgumentException(
        "The batch has no column '%s'. Its inputs are %s, and its outputs are %s."
            .formatted(name, all.subList(0, inputCount), all.subList(inputCount, all.size())));
  }
}
