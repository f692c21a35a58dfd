package dev.ferry.runtime.device;

import dev.ferry.internal.View;
import dev.ferry.runtime.order.Use;
import java.util.function.BiConsumer;

/**
 * An operation that has been checked and planned, and can run any number of times, from several
 * threads at once. All its arrays are device or pinned arrays of one device.
 */
public interface Step {
  /** Gives {@code action} each view that the operation was called with. */
  void forEachView(BiConsumer<View<?, ?, ?>, Use> action);

  /** Returns whether it has no elements or items, and so touches nothing (ARRAY-2). */
  boolean isEmpty();

  /** Does what the call does once its checks have passed. The step is not empty. */
  void run(Lane lane);
}
