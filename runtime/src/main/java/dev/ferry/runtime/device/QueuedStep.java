package dev.ferry.runtime.device;

import dev.ferry.Profile.Activity;

/** A step that is nothing but commands, so that it can share one claim with its neighbours. */
public interface QueuedStep extends Step, Work {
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
}
