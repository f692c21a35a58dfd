package org.example.toy;

import dev.ferry.DeviceException;
import dev.ferry.spi.Marker;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A point in a queue. Both questions throw if a command before it has failed. */
record ToyMarker(CompletableFuture<Void> reached) implements Marker {
  @Override
  public boolean isDone() {
    if (!reached.isDone()) {
      return false;
    }
    await();
    return true;
  }

  /** Unlike get(), join() outlasts an interrupt and keeps its flag, as a marker must. */
  @Override
  public void await() {
    try {
      reached.join();
    } catch (CompletionException e) {
      throw new DeviceException("A command failed: " + e.getCause(), e);
    }
  }

  /** A real driver releases its event here. */
  @Override
  public void close() {}
}
