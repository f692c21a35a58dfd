package dev.ferry;

import dev.ferry.Profile.Activity;

/**
 * What a device has been asked to do since it was opened ({@link dev.ferry.spec.Rules#COUNT_1
 * COUNT-1}). An operation counts once its call has queued it, unless it has no elements. The
 * figures do not change after they are taken. No method waits.
 */
public interface Counters {
  /** Returns the number of operations of one sort. That of {@code KERNEL} counts launches. */
  long count(Activity activity);

  /** Returns the bytes that they copied or filled, or the sizes of their array arguments. */
  long bytes(Activity activity);

  /** Returns how many device and pinned arrays were given memory that Ferry had cached. */
  long poolHits();

  /** Returns how many device and pinned arrays needed new memory from the driver. */
  long poolMisses();

  /** Returns the number of operations that are not known to have finished. */
  long inFlight();
}
