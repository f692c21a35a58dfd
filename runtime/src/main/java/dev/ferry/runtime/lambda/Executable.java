package dev.ferry.runtime.lambda;

import dev.ferry.runtime.device.Draft;
import dev.ferry.runtime.order.Commands;

/** A program that one device can run. */
interface Executable {
  /**
   * Queues one launch of at least one item. The caller has the stream's turn, and the queue already
   * follows the earlier work on the arrays. If items fail, the device fails with {@link
   * Invocation#failure} for the lowest of them, before any wait shows later work as finished.
   */
  void issue(Commands queue, Invocation invocation);

  /** Adds such a launch to a draft. It {@linkplain Ledger#fitsOnePage fits one page}. */
  void addTo(Draft draft, Invocation invocation);
}
