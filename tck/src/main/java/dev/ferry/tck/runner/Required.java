package dev.ferry.tck.runner;

import com.google.common.base.Splitter;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/** The backends that {@code ferry.tck.require} names: what they lack fails a test. */
public final class Required {
  private static final String PROPERTY = "ferry.tck.require";

  private Required() {}

  /** Returns whether one of the backends in {@code selector} is required. */
  public static boolean includes(String selector) {
    return !Collections.disjoint(backends(selector), backends(System.getProperty(PROPERTY, "")));
  }

  /** Ends a test that lacks something of {@code selector}'s: it fails if required, else skips. */
  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns.
  public static <V> V failOrSkip(String selector, String reason) {
    return includes(selector)
        ? Assertions.fail(reason + " It is required by " + PROPERTY + ".")
        : Assumptions.abort(reason);
  }

  private static List<String> backends(String list) {
    return Splitter.onPattern("[\\s,]")
        .omitEmptyStrings()
        .splitToList(list.toLowerCase(Locale.ROOT).replaceAll(":\\s*[^\\s,]*", ""));
  }
}
