package dev.ferry.cli;

import dev.ferry.cli.shell.Text;
import java.util.Locale;
import java.util.logging.Formatter;
import java.util.logging.LogRecord;

/** Prints what the library logs as one line, without a date or a class name. */
final class LogLine extends Formatter {
  @Override
  public String format(LogRecord entry) {
    String cause = entry.getThrown() == null ? "" : " (" + entry.getThrown() + ")";
    return "ferry: %s: %s%n"
        .formatted(
            entry.getLevel().getName().toLowerCase(Locale.ROOT),
            Text.oneLine(formatMessage(entry) + cause));
  }
}
