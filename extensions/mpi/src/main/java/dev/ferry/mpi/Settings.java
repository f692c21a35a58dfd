package dev.ferry.mpi;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The {@code ferry.mpi.*} properties, read as people type them. Blank means unset.
 *
 * @param timeoutNanos how long one wait may last, or {@link #NEVER}
 */
record Settings(Optional<String> library, long timeoutNanos) {
  static final String LIBRARY = "ferry.mpi.library";
  static final String TIMEOUT = "ferry.mpi.timeout";
  static final long NEVER = Long.MAX_VALUE;

  private static final Set<String> NO_TIMEOUT =
      Set.of("", "none", "no", "off", "false", "never", "unlimited", "inf", "infinite");
  private static final Pattern DURATION =
      Pattern.compile(
          "(?:pt)?\\+?(\\d{0,18}\\.?\\d{1,18})(?:(?<milli>ms|milli(?:second)?s?)"
              + "|(?<minute>m|min(?:ute)?s?)|(?<hour>h|hrs?|hours?)|s|sec(?:ond)?s?)?");

  static Settings of(Properties properties) {
    String library = properties.getProperty(LIBRARY, "").replaceAll("^[\\s\"']+|[\\s\"']+$", "");
    return new Settings(
        Optional.of(library).filter(name -> !name.isEmpty()),
        parseTimeout(properties.getProperty(TIMEOUT, "")));
  }

  private static long parseTimeout(String text) {
    String folded = text.replaceAll("(?U)[\\s\"'_]", "").toLowerCase(Locale.ROOT);
    if (NO_TIMEOUT.contains(folded)) {
      return NEVER;
    }
    Matcher parts = DURATION.matcher(folded);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "%s is '%s', which is not a time. Write it like 90s, 10min or 2h, or none for no limit."
              .formatted(TIMEOUT, text));
    }
    BigDecimal nanos =
        new BigDecimal(parts.group(1))
            .multiply(BigDecimal.valueOf(unit(parts).toNanos(1)))
            .setScale(0, RoundingMode.UP);
    return nanos.signum() == 0 ? NEVER : nanos.min(BigDecimal.valueOf(NEVER)).longValue();
  }

  private static TimeUnit unit(Matcher parts) {
    if (parts.group("milli") != null) {
      return TimeUnit.MILLISECONDS;
    }
    if (parts.group("minute") != null) {
      return TimeUnit.MINUTES;
    }
    return parts.group("hour") != null ? TimeUnit.HOURS : TimeUnit.SECONDS;
  }
}
