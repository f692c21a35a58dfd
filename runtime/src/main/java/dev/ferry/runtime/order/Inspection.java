package dev.ferry.runtime.order;

import dev.ferry.spi.CommandQueue;

/** A check of the commands between two fences, for a failure that the driver does not see. */
public interface Inspection {
  /** Queues what brings the outcome to the host. No further command joins this inspection. */
  void fetch(CommandQueue queue);

  /**
   * Throws the device's failure if the commands, which have finished, failed. It is not called
   * again once it has returned.
   */
  void verify();
}
