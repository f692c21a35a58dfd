package dev.ferry.cli.shell;

import java.util.Locale;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Prints what the library logs as one line, without a date or a class name. */
public final class LogLine extends Formatter {
  private LogLine() {}

  /** Makes this the format of everything that this JVM logs. */
  public static void install() {
    for (Handler handler : Logger.getLogger("").getHandlers()) {
      handler.setFormatter(new LogLine());
    }
  }

  @Override
  public String format(LogRecord entry) {
    String cause = entry.getThrown() == null ? "" : " (" + entry.getThrown() + ")";
    return "ferry: %s: %s%n"
        .formatted(
            entry.getLevel().getName().toLowerCase(Locale.ROOT),
            Text.oneLine(formatMessage(entry) + cause));
  }
}
