package dev.ferry.spark;

import java.io.Serializable;

/** Computes a batch's outputs. Spark serializes it, with all that it captures, for each task. */
@FunctionalInterface
public interface BatchFunction extends Serializable {
  /**
   * Asks {@code batch} for every output, and queues the work that writes them. It need not wait for
   * that work. An unchecked exception fails the task, and a checked one does so as the cause of a
   * {@link java.lang.reflect.UndeclaredThrowableException}.
   */
  void compute(Batch batch) throws Exception;
}
