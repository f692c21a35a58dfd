package dev.ferry.runtime.device;

import dev.ferry.runtime.order.Commands;

/** The commands of one or more steps, without the claim of their views. */
public interface Work {
  /** Gives its commands to a queue that already follows the earlier work on its views. */
  void issue(Commands queue);

  /** Adds the same commands to a draft. Its views are claimed, so their blocks are final. */
  void addTo(Draft draft);
}
