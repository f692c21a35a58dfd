package dev.ferry.cli.shell;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a time limit as people type it: 90, 90s, 1.5 min or 1h30m. */
public final class Seconds implements ITypeConverter<Duration> {
  private static final String NUMBER = "(\\d{0,5}\\.\\d+|\\d{1,5})";

  /** A number with no unit stands alone, since "1h30" would not mean 30 seconds. */
  private static final Pattern TIME =
      Pattern.compile(
          "(?:%1$s(?:h|hrs?|hours?))?(?:%1$sm(?:in(?:ute)?s?)?)?(?:%1$ss(?:ec(?:ond)?s?)?)?|%1$s"
              .formatted(NUMBER));

  private static final int[] UNITS = {3600, 60, 1, 1};

  @Override
  public Duration convert(String text) {
    Matcher time = TIME.matcher(Count.withoutSeparators(text).toLowerCase(Locale.ROOT));
    if (time.matches()) {
      double seconds = 0;
      for (int i = 0; i < UNITS.length; i++) {
        seconds += time.group(i + 1) == null ? 0 : Double.parseDouble(time.group(i + 1)) * UNITS[i];
      }
      if (seconds > 0) {
        return Duration.ofSeconds((long) Math.ceil(seconds));
      }
    }
    throw new TypeConversionException(
        "'" + text + "' is not a time above 0 and of at most five digits, such as 90, 90s or 5min");
  }
}
