package dev.ferry.cli.shell;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a time limit as people type it: 90, 90s, 1.5 min or 2h. */
public final class Seconds implements ITypeConverter<Duration> {
  private static final Pattern TIME =
      Pattern.compile(
          "(\\d{1,5}(?:\\.\\d+)?)\\s*(?:s|sec(?:ond)?s?|(m|min(?:ute)?s?)|(h|hours?))?");

  @Override
  public Duration convert(String text) {
    Matcher time = TIME.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (time.matches()) {
      int unit = time.group(3) != null ? 3600 : time.group(2) != null ? 60 : 1;
      long seconds = (long) Math.ceil(Double.parseDouble(time.group(1)) * unit);
      if (seconds > 0) {
        return Duration.ofSeconds(seconds);
      }
    }
    throw new TypeConversionException(
        "'" + text + "' is not a time above 0 and of at most five digits, such as 90, 90s or 5min");
  }
}
