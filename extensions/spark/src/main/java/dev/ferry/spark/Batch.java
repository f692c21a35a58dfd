package dev.ferry.spark;

import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.Stream;

/**
 * Consecutive rows of one partition, as arrays on a device. No method waits for the device.
 *
 * <p>The batch and its arrays end when its {@link BatchFunction} returns. Ferry closes the arrays,
 * and {@code column} then throws {@link IllegalStateException}.
 */
public interface Batch {
  /** Returns the number of rows, which is at least one. */
  long rows();

  /** Returns the task's own stream for kernels. Ferry closes it. */
  Stream stream();

  /**
   * Returns an input, which is read-only, or an output, which starts as zero. A column of numbers
   * has the extents {@code [rows]}. One of arrays or vectors has {@code [rows, width]}, row-major.
   *
   * @throws IllegalArgumentException if there is no such input or output, if its elements are not
   *     of {@code type}, or if it is an output that has not been given its width yet
   */
  <T> DeviceArray<T> column(String name, DataType<T> type);

  /**
   * Does what {@link #column(String, DataType)} does, for arrays or vectors of {@code width}
   * elements. This is how an output gets its width, which must be the same in every batch of a
   * partition. For an input it is a check.
   *
   * @throws IllegalArgumentException also if the column holds single numbers, or has another width;
   *     or if {@code width} is negative, or too large for a Java array
   */
  <T> DeviceArray<T> column(String name, DataType<T> type, long width);
}
