package dev.ferry.tck.rig;

import com.google.common.base.Throwables;
import java.util.logging.Filter;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.jspecify.annotations.Nullable;

/** Collects what Ferry logs on this thread, and keeps it off the console. */
public final class Warnings implements AutoCloseable {
  private final Logger logger = Logger.getLogger("dev.ferry");
  private final @Nullable Filter filter = logger.getFilter();
  private final Thread thread = Thread.currentThread();
  private final StringBuilder text = new StringBuilder();

  /** Starts to collect. */
  public Warnings() {
    logger.setFilter(this::isLoggable);
  }

  /** Ends the test as not run if Ferry's log goes where it cannot be collected. */
  public void requireReadable() {
    System.getLogger("dev.ferry").log(System.Logger.Level.WARNING, "The kit is reading this log.");
    if (take().isEmpty()) {
      throw Skip.notRun(
          "Ferry's warnings do not go to java.util.logging, where the kit reads them.");
    }
  }

  private boolean isLoggable(LogRecord entry) {
    if (Thread.currentThread() != thread) {
      return filter == null || filter.isLoggable(entry);
    }
    text.append(new SimpleFormatter().formatMessage(entry)).append('\n');
    if (entry.getThrown() != null) {
      text.append(Throwables.getStackTraceAsString(entry.getThrown()));
    }
    return false;
  }

  /** Returns what was logged since the last call. */
  public String take() {
    String taken = text.toString();
    text.setLength(0);
    return taken;
  }

  @Override
  public void close() {
    logger.setFilter(filter);
  }
}
