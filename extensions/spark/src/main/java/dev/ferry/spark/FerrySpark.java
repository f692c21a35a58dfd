package dev.ferry.spark;

import static java.util.Objects.requireNonNull;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;

/** Gives Spark's tasks a device, and computes a frame's columns on it. */
public final class FerrySpark {
  private static final long DEFAULT_BATCH_BYTES = 16 << 20;
  private static final SharedDevices DEVICES = new SharedDevices();

  private FerrySpark() {}

  /**
   * Returns the device of the calling task. It waits only while a device is opened.
   *
   * <p>{@code ferry.backend} chooses the backend. If Spark assigned the task a {@code gpu}
   * resource, its first address counts that backend's GPUs from 0. Otherwise the device is the one
   * that {@link dev.ferry.Ferry#open()} selects.
   *
   * <p>The executor's tasks share the device, so do not close it, and do not keep it or its arrays
   * beyond the task. Once it has failed, the next call opens another in its place.
   *
   * @throws IllegalStateException if this is not the thread of a Spark task
   * @throws BackendUnavailableException if the executor does not have the assigned GPU. The {@code
   *     cpu} backend stands in for one only if {@code ferry.backend} names it.
   */
  public static Device device() {
    TaskContext task = TaskContext.get();
    if (task == null) {
      throw new IllegalStateException(
          "FerrySpark.device() needs the thread of a Spark task, and '%s' is not one. Call it"
                  .formatted(Thread.currentThread().getName())
              + " inside a function such as that of mapPartitions. On the driver, use"
              + " Ferry.open().");
    }
    return DEVICES.of(task);
  }

  /**
   * Does what {@link #withColumns(Dataset, List, StructType, long, BatchFunction)} does, with
   * batches of 16 MiB. It starts no job and does not wait.
   */
  public static Dataset<Row> withColumns(
      Dataset<?> frame, List<String> inputs, StructType outputs, BatchFunction function) {
    return withColumns(frame, inputs, outputs, DEFAULT_BATCH_BYTES, function);
  }

  /**
   * Returns {@code frame} with the columns {@code outputs} after its own, which {@code function}
   * computes from the columns {@code inputs} on each task's {@link #device()}. It starts no job and
   * does not wait. Rows keep their partitions and their order.
   *
   * {@snippet :
   * FerrySpark.withColumns(frame, List.of("features"), StructType.fromDDL("score float"), batch -> {
   *   DeviceArray<Float> x = batch.column("features", FLOAT32);
   *   DeviceArray<Float> y = batch.column("score", FLOAT32);
   *   batch.stream().forEach(batch.rows(), i -> y.set(i, x.get(i, 0) - x.get(i, 1)));
   * });
   * }
   *
   * <p>An input or output is a {@code boolean}, {@code tinyint}, {@code smallint}, {@code int},
   * {@code bigint}, {@code float} or {@code double}, an array of one of those, or an ML vector.
   * Names match as {@code spark.sql.caseSensitive} says. A task fails with an {@link
   * IllegalArgumentException} that names the column if an input holds a null, or if its arrays or
   * vectors differ in length within a partition.
   *
   * <p>A task holds at most two batches, and gives back their memory however it ends.
   *
   * @param batchBytes the most that a batch may take, counting its arrays on the device and an
   *     estimate of its rows on the Java heap. A batch has at least one row.
   * @throws IllegalArgumentException if an input is missing, ambiguous or listed twice; if there is
   *     no output, or an output's name is taken; if either has another type than those above; or if
   *     {@code batchBytes} is not positive
   */
  public static Dataset<Row> withColumns(
      Dataset<?> frame,
      List<String> inputs,
      StructType outputs,
      long batchBytes,
      BatchFunction function) {
    requireNonNull(frame, "frame");
    requireNonNull(inputs, "inputs");
    requireNonNull(outputs, "outputs");
    requireNonNull(function, "function");
    if (batchBytes <= 0) {
      throw new IllegalArgumentException("batchBytes must be positive, but is " + batchBytes + ".");
    }
    Signature signature = Signature.of(frame.schema(), inputs, outputs, NameRule.of(frame));
    return Partitions.map(
        frame, outputs, rows -> throughDevice(rows, signature, batchBytes, function));
  }

  private static Iterator<Row> throughDevice(
      Iterator<Row> rows, Signature signature, long batchBytes, BatchFunction function) {
    if (!rows.hasNext()) {
      return rows;
    }
    TaskContext task = TaskContext.get();
    Batcher batcher = new Batcher(rows, signature, batchBytes, task.partitionId());
    Pipeline pipeline = new Pipeline(device(), batcher, function, task::isInterrupted);
    // The last listener added runs first, so the pipeline closes before its device can.
    task.addTaskCompletionListener((TaskCompletionListener) _ -> pipeline.close());
    return pipeline;
  }
}
