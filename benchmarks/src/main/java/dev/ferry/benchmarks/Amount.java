package dev.ferry.benchmarks;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a number and its unit as people type them. With no unit it has the option's own. */
abstract class Amount implements ITypeConverter<Long> {
  private static final Pattern SEPARATORS = Pattern.compile("(?U)[\\s_]|(?<!^0),(?=\\d{3}(?!\\d))");
  private static final Pattern AMOUNT =
      Pattern.compile("\\+?(-?\\d*\\.?\\d+(?:e\\d{1,2})?)([a-z]*)");

  /** Gives bytes. */
  static final class Mebibytes extends Amount {
    Mebibytes() {
      super(
          "a size, such as 16, 16M or 1GiB",
          Map.of(
              "b|bytes?", 1,
              "ki?b?|kilobytes?", 1 << 10,
              "|mi?b?|megs?|megabytes?", 1 << 20,
              "gi?b?|gigs?|gigabytes?", 1 << 30));
    }
  }

  /** Gives milliseconds. */
  static final class Millis extends Amount {
    Millis() {
      super(
          "a time, such as 100, 100ms or 0.5s",
          Map.of("|ms|msecs?|millis|milliseconds?", 1, "s|secs?|seconds?", 1000));
    }
  }

  private final String wanted;
  private final Map<String, Integer> units;

  private Amount(String wanted, Map<String, Integer> units) {
    this.wanted = wanted;
    this.units = units;
  }

  @Override
  public Long convert(String text) {
    Matcher amount =
        AMOUNT.matcher(SEPARATORS.matcher(text).replaceAll("").toLowerCase(Locale.ROOT));
    return units.entrySet().stream()
        .filter(unit -> amount.matches() && amount.group(2).matches(unit.getKey()))
        .map(unit -> Math.round(Double.parseDouble(amount.group(1)) * unit.getValue()))
        .findFirst()
        .orElseThrow(() -> new TypeConversionException("'" + text + "' is not " + wanted));
  }
}
