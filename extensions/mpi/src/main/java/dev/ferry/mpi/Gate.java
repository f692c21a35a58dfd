package dev.ferry.mpi;

import dev.ferry.Event;
import org.jspecify.annotations.Nullable;

/** Keeps MPI away from a buffer until the device is done with it. */
final class Gate {
  /** For a buffer that no device is using. */
  static final Gate OPEN = new Gate(null);

  private volatile @Nullable Event pending;

  Gate(@Nullable Event event) {
    pending = event;
  }

  boolean isOpen() {
    Event event = pending;
    if (event != null && event.isDone()) {
      pending = null;
      return true;
    }
    return event == null;
  }

  void await() {
    Event event = pending;
    if (event != null) {
      event.await();
      pending = null;
    }
  }
}
