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

  /** The runtime reads this one itself. */
  private static final String DUMP = "ferry.dump";

  private static final String BACKEND_VARIABLE = "FERRY_BACKEND";
  private static final Pattern SEPARATORS =
      Pattern.compile("_|(?<=[1-9]\\d{0,18}),(?=\\d{3}(?!\\d))");
  private static final Pattern SIZE =
      Pattern.compile(
          "\\+?(\\d*\\.?\\d+(?:e\\+?\\d{1,2})?)(k|m|g|t|kilo|kibi|mega?|mebi|giga?|gibi|tera|tebi)?(?:(?<=[kmgt])i)?(?:b|bytes?|(?<=g)s)?");
  private static final Set<String> NO_LIMIT =
      Set.of(
          "none",
          "no",
          "off",
          "false",
          "disabled",
          "unlimited",
          "nolimit",
          "inf",
          "infinite",
          "infinity",
          "max",
          "default");

  /** What the extensions read. They cannot be asked, since the API does not know them. */
  private static final Set<String> OF_EXTENSIONS =
      Set.of(
          "ferry.blas.clblast",
          "ferry.blas.cublas",
          "ferry.blas.openblas",
          "ferry.mpi.library",
          "ferry.mpi.timeout");

  private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

  private Settings() {}

  static String selector() {
    return text(BACKEND).orElseGet(() -> System.getenv().getOrDefault(BACKEND_VARIABLE, ""));
  }

  /** Returns a size in bytes, which is {@code Long.MAX_VALUE} for "none". */
  static Optional<Long> limit(String property) {
    return text(property).map(text -> parseLimit(property, text));
  }

  static Optional<Boolean> flag(String property) {
    return text(property)
        .map(
            text ->
                switch (Spelling.fold(text)) {
                  case "true", "yes", "y", "on", "enable", "enabled", "1" -> true;
                  case "false", "no", "n", "off", "none", "disable", "disabled", "0" -> false;
                  default ->
                      throw new IllegalArgumentException(
                          property + " is '" + text + "'. Set it to true or false.");
                });
  }

  /**
   * Logs each {@code ferry.*} property that nothing reads, and each variable that is meant as one.
   */
  static void reportUnknown(List<Provider> providers) {
    Set<String> known =
        new TreeSet<>(Set.of(BACKEND, MEMORY_LIMIT, PINNED_LIMIT, POOL, DEBUG, DUMP));
    providers.forEach(provider -> known.addAll(provider.properties()));
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.toLowerCase(Locale.ROOT).startsWith("ferry.")
          && !name.startsWith("ferry.tck.")
          && !OF_EXTENSIONS.contains(name)
          && !known.contains(name)) {
        warnOnce(
            "Nothing reads the property "
                + name
                + ". "
                + Spelling.suggestion(name, known)
                    .orElse("The properties are: " + String.join(", ", known) + "."));
      }
    }
    for (String variable : System.getenv().keySet()) {
      if (variable.startsWith("FERRY_") && !variable.equals(BACKEND_VARIABLE)) {
        known.stream()
            .filter(name -> name.replace(".", "").equalsIgnoreCase(variable.replace("_", "")))
            .filter(name -> text(name).isEmpty())
            .forEach(
                name ->
                    warnOnce(
                        "Nothing reads the variable %s. Set the property, as in -D%s=..."
                            .formatted(variable, name)));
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

  private static long parseLimit(String property, String text) {
    String folded = SEPARATORS.matcher(Spelling.fold(text)).replaceAll("");
    if (NO_LIMIT.contains(folded)) {
      return Long.MAX_VALUE;
    }
    Matcher size = SIZE.matcher(folded);
    // A fraction with no unit has lost its unit.
    if (!size.matches() || (size.group(2) == null && size.group(1).matches("\\d*\\.\\d+"))) {
      throw new IllegalArgumentException(
          "%s is '%s', which is not a size. Write it like 512M, 1.5G or 4GiB, or none for no limit."
              .formatted(property, text));
    }
    int shift = size.group(2) == null ? 0 : 10 * ("kmgt".indexOf(size.group(2).charAt(0)) + 1);
    BigDecimal bytes = new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1L << shift));
    if (bytes.toBigInteger().bitLength() >= Long.SIZE) {
      throw new IllegalArgumentException(property + " is '" + text + "', which is too large.");
    }
    return bytes.longValue();
  }
}
