package dev.ferry.runtime.device;

import dev.ferry.Profile.Activity;
import dev.ferry.runtime.order.Commands;

/** A step that is nothing but commands, so that it can share one claim with its neighbours. */
public interface QueuedStep extends Step {
  /** Returns what it counts as. */
  Activity activity();

  /** Returns the bytes that it counts. */
  long bytes();

  /** Returns whether {@link #addTo} can take it. If not, it runs alone. */
  default boolean fitsADraft() {
    return true;
  }

  /** Returns whether {@link #run} may share a driver call with the like steps beside it. */
  default boolean mayBeMerged() {
    return false;
  }

  /** Gives its commands to a queue that already follows the earlier work on its views. */
  void issue(Commands queue);

  /** Adds the same commands to a draft. Its views are claimed, so their blocks are final. */
  void addTo(Draft draft);
}
