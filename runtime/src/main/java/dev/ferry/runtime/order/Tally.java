package dev.ferry.runtime.order;

import dev.ferry.Profile.Activity;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Operations and their bytes, by activity (COUNT-1). One thread at a time adds to it, with no
 * atomic instruction, and any thread may read it.
 */
@SuppressWarnings("EnumOrdinal") // The ordinals index an array that never leaves this class.
public final class Tally {
  private static final int FIGURES = 2 * Activity.values().length;

  private final AtomicLongArray figures = new AtomicLongArray(FIGURES);

  /** Counts one operation. */
  public void add(Activity activity, long bytes) {
    raise(2 * activity.ordinal(), 1);
    raise(2 * activity.ordinal() + 1, bytes);
  }

  /** Counts all the operations of {@code other}. */
  public void addAll(Tally other) {
    for (int index = 0; index < FIGURES; index++) {
      raise(index, other.figures.getOpaque(index));
    }
  }

  private void raise(int index, long amount) {
    figures.setOpaque(index, figures.getPlain(index) + amount);
  }

  /** Returns the number of operations. */
  public long count(Activity activity) {
    return figures.getOpaque(2 * activity.ordinal());
  }

  /** Returns their bytes. */
  public long bytes(Activity activity) {
    return figures.getOpaque(2 * activity.ordinal() + 1);
  }
}
