package dev.ferry;

import java.lang.System.Logger.Level;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the {@code ferry.*} system properties as people type them. Blank means unset. */
final class Settings {
  static final String BACKEND = "ferry.backend";
  static final String MEMORY_LIMIT = "ferry.memoryLimit";
  static final String PINNED_LIMIT = "ferry.pinnedLimit";
  static final String POOL = "ferry.pool";
  static final String DEBUG = "ferry.debug";

  private static final Pattern SIZE =
      Pattern.compile("(\\d+(?:\\.\\d+(?=[kmgt]))?)(?:([kmgt])i?b?|b|bytes?)?");
  private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

  private Settings() {}

  static String selector() {
    return text(BACKEND).orElseGet(() -> System.getenv().getOrDefault("FERRY_BACKEND", ""));
  }

  static Optional<Long> byteSize(String property) {
    return text(property).map(text -> parseByteSize(property, text));
  }

  static Optional<Boolean> flag(String property) {
    return text(property)
        .map(
            text ->
                switch (Spelling.fold(text)) {
                  case "true", "yes", "on", "1" -> true;
                  case "false", "no", "off", "0" -> false;
                  default ->
                      throw new IllegalArgumentException(
                          property + " is '" + text + "'. Set it to true or false.");
                });
  }

  /** Logs each {@code ferry.*} property that nothing reads, with the nearest one that is read. */
  static void reportUnknown(List<Provider> providers) {
    Set<String> known = new TreeSet<>(Set.of(BACKEND, MEMORY_LIMIT, PINNED_LIMIT, POOL, DEBUG));
    providers.forEach(provider -> known.addAll(provider.properties()));
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.toLowerCase(Locale.ROOT).startsWith("ferry.")
          && !name.startsWith("ferry.tck.")
          && !known.contains(name)) {
        warnOnce(
            "Nothing reads the property "
                + name
                + ". "
                + Spelling.suggestion(name, known)
                    .orElse("The properties are: " + String.join(", ", known) + "."));
      }
    }
  }

  static void warnOnce(String message) {
    if (WARNED.add(message)) {
      System.getLogger("dev.ferry").log(Level.WARNING, message);
    }
  }

  private static Optional<String> text(String property) {
    return Optional.ofNullable(System.getProperty(property))
        .filter(text -> !Spelling.fold(text).isEmpty());
  }

  private static long parseByteSize(String property, String text) {
    Matcher size = SIZE.matcher(Spelling.fold(text).replace("_", ""));
    if (!size.matches()) {
      throw new IllegalArgumentException(
          property + " is '" + text + "', which is not a size. Write it like 512M, 1.5G or 4GiB.");
    }
    int shift = size.group(2) == null ? 0 : 10 * ("kmgt".indexOf(size.group(2)) + 1);
    BigDecimal bytes = new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1L << shift));
    if (bytes.toBigInteger().bitLength() >= Long.SIZE) {
      throw new IllegalArgumentException(property + " is '" + text + "', which is too large.");
    }
    return bytes.longValue();
  }
}
