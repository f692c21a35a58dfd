package dev.ferry.runtime.device;

import static java.util.Objects.requireNonNull;

import dev.ferry.runtime.order.Callbacks;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.concurrent.Callable;

/** The handles of native libraries that a device keeps, one for each class. */
public final class Resources {
  private final SequencedMap<Class<?>, AutoCloseable> byClass = new LinkedHashMap<>();

  /** Returns the resource of a class, which {@code factory} makes the first time. */
  public synchronized <R extends AutoCloseable> R get(Class<R> key, Callable<R> factory) {
    AutoCloseable resource = byClass.get(key);
    if (resource == null) {
      try {
        resource = key.cast(requireNonNull(factory.call(), "The factory returned null"));
      } catch (Exception e) {
        throw Callbacks.unchecked(e);
      }
      byClass.put(key, resource);
    }
    return key.cast(resource);
  }

  synchronized boolean isEmpty() {
    return byClass.isEmpty();
  }

  /** Closes the newest first, because it may use an older one. It does not throw. */
  synchronized void closeAll() {
    while (!byClass.isEmpty()) {
      AutoCloseable resource = byClass.pollLastEntry().getValue();
      Callbacks.run("the close of a resource", () -> close(resource));
    }
  }

  private static void close(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception | Error e) {
      System.getLogger("dev.ferry")
          .log(Level.WARNING, "Closing " + resource.getClass().getName() + " threw", e);
    }
  }
}
