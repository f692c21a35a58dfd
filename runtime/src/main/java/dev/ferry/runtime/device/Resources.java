package dev.ferry.runtime.device;

import static java.util.Objects.requireNonNull;

import dev.ferry.runtime.order.Callbacks;
import java.lang.System.Logger.Level;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/** The handles of native libraries that a device keeps, one for each class. */
public final class Resources {
  /** One class's place. Its monitor is held while the factory runs, so others are not held up. */
  private static final class Entry {
    @Nullable AutoCloseable resource;
  }

  private final Map<Class<?>, Entry> byClass = new ConcurrentHashMap<>();
  private final Deque<AutoCloseable> made = new ConcurrentLinkedDeque<>();

  /** Returns the resource of a class, which {@code factory} makes the first time. */
  public <R extends AutoCloseable> R get(Class<R> key, Callable<R> factory) {
    Entry entry = byClass.computeIfAbsent(key, _ -> new Entry());
    synchronized (entry) {
      if (entry.resource == null) {
        try {
          entry.resource = key.cast(requireNonNull(factory.call(), "The factory returned null"));
        } catch (Exception e) {
          throw Callbacks.unchecked(e);
        }
        made.add(entry.resource);
      }
      return key.cast(entry.resource);
    }
  }

  boolean isEmpty() {
    return made.isEmpty();
  }

  /** Closes the newest first, because it may use an older one. It does not throw. */
  void closeAll() {
    while (!made.isEmpty()) {
      AutoCloseable resource = made.removeLast();
      Callbacks.run("the close of a resource", () -> close(resource));
    }
    byClass.clear();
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
