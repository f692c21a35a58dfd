package dev.ferry.tck.report;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What to run.
 *
 * @param selector the device, as for {@code Ferry.open}
 * @param seed the seed of all random data and programs
 * @param rules rules, groups or tests, in any spelling; none means all
 * @param size how much work to do
 * @param timeLimit when a test counts as hung; a thorough run allows ten times as long
 */
public record Request(
    String selector, long seed, List<String> rules, Size size, Duration timeLimit) {
  private static final List<String> PROPERTIES =
      List.of("reduced", "require", "rule", "seed", "thorough", "timeLimit");
  private static final Pattern DURATION =
      Pattern.compile(
          "(?i)(?<count>-?\\d{1,9})\\s*(s|secs?|seconds?|(?<minutes>m|mins?|minutes?))?");
  private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

  /** Refuses a time limit that nothing could meet. */
  public Request {
    rules = List.copyOf(rules);
    if (!timeLimit.isPositive()) {
      throw new IllegalArgumentException(
          "The time limit must be above 0 seconds, not " + timeLimit.toSeconds() + ".");
    }
  }

  /** Returns the request that the {@code ferry.tck.*} system properties describe. */
  public static Request of(String selector) {
    reportUnknownProperties();
    boolean thorough = flag("thorough");
    boolean reduced = flag("reduced");
    if (thorough && reduced) {
      throw new IllegalArgumentException(
          "Set one of ferry.tck.thorough and ferry.tck.reduced, not both.");
    }
    return new Request(
        selector,
        number("seed", 1),
        Splitter.on(',').trimResults().omitEmptyStrings().splitToList(property("rule")),
        thorough ? Size.THOROUGH : reduced ? Size.REDUCED : Size.DEFAULT,
        duration("timeLimit"));
  }

  /** Returns this request with another seed. */
  public Request withSeed(long seed) {
    return new Request(selector, seed, rules, size, timeLimit);
  }

  /** Returns this request with other rules. */
  public Request withRules(List<String> rules) {
    return new Request(selector, seed, rules, size, timeLimit);
  }

  /** Returns this request with another size. */
  public Request withSize(Size size) {
    return new Request(selector, seed, rules, size, timeLimit);
  }

  /** Returns this request with another time limit. */
  public Request withTimeLimit(Duration timeLimit) {
    return new Request(selector, seed, rules, size, timeLimit);
  }

  private static void reportUnknownProperties() {
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith("ferry.tck.")
          && !PROPERTIES.contains(name.substring("ferry.tck.".length()))
          && REPORTED.add(name)) {
        System.getLogger("dev.ferry")
            .log(
                System.Logger.Level.WARNING,
                "Nothing reads the property %s. After ferry.tck. comes one of: %s."
                    .formatted(name, String.join(", ", PROPERTIES)));
      }
    }
  }

  private static String property(String name) {
    return System.getProperty("ferry.tck." + name, "").strip();
  }

  private static boolean flag(String name) {
    return switch (property(name).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0", "" -> false;
      default -> throw malformed(name, "true or false");
    };
  }

  private static long number(String name, long unset) {
    Long value =
        property(name).isEmpty()
            ? Long.valueOf(unset)
            : Longs.tryParse(property(name).replace("_", ""));
    if (value == null) {
      throw malformed(name, "a whole number");
    }
    return value;
  }

  private static Duration duration(String name) {
    if (property(name).isEmpty()) {
      return Duration.ofMinutes(2);
    }
    Matcher parts = DURATION.matcher(property(name).replace("_", ""));
    if (!parts.matches()) {
      throw malformed(name, "a time such as 90, 90s or 5min");
    }
    long count = Long.parseLong(parts.group("count"));
    return parts.group("minutes") == null ? Duration.ofSeconds(count) : Duration.ofMinutes(count);
  }

  private static IllegalArgumentException malformed(String name, String wanted) {
    return new IllegalArgumentException(
        "ferry.tck.%s is '%s'. Set it to %s.".formatted(name, property(name), wanted));
  }
}
