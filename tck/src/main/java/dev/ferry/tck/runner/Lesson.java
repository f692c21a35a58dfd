package dev.ferry.tck.runner;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.rules.Check;
import java.util.Arrays;

/** Words a failure so that a backend's author can act on it. */
final class Lesson {
  private static final int FRAMES = 8;

  private Lesson() {}

  static String of(Request request, Check check, Throwable failure) {
    Rule rule = Kit.ruleOf(check);
    return """
    %s is broken, by %s.
    The rule: %s
    %s
    Repeat it with: %s\
    """
        .formatted(
            rule.id(),
            check.name(),
            rule.text(),
            describe(original(failure)),
            command(request, rule));
  }

  /**
   * A failed driver may throw one exception again and again. If it does so in a {@code try} and in
   * closing its resource, Java wraps it in a complaint that says nothing of the driver.
   */
  private static Throwable original(Throwable failure) {
    return "Self-suppression not permitted".equals(failure.getMessage())
        ? requireNonNullElse(failure.getCause(), failure)
        : failure;
  }

  private static String describe(Throwable failure) {
    StringBuilder text = new StringBuilder();
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      boolean isVerdict = cause instanceof AssertionError;
      text.append(cause == failure ? "" : "\nCaused by: ")
          .append(isVerdict || cause instanceof TimeLimit.Hang ? cause.getMessage() : cause);
      Arrays.stream(cause.getStackTrace())
          .filter(frame -> !isVerdict || frame.getClassName().endsWith("Rules"))
          .filter(frame -> !frame.getClassName().matches("(java|jdk|org\\.junit)\\..*"))
          .limit(isVerdict ? 2 : FRAMES)
          .forEach(frame -> text.append("\n    at ").append(frame));
    }
    return text.toString();
  }

  private static String command(Request request, Rule rule) {
    return "./ferry tck --backend %s --rule %s --seed %s%s"
        .formatted(
            request.selector().replaceAll("\\s", ""),
            rule.id(),
            request.seed(),
            switch (request.size()) {
              case REDUCED -> " --reduced";
              case DEFAULT -> "";
              case THOROUGH -> " --thorough";
            });
  }
}
