package dev.ferry.tck.runner;

import dev.ferry.tck.report.Report;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.rules.Check;
import dev.ferry.tck.rules.Checks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Runs the kit with no test framework around it. */
public final class Kit {
  private static final List<Rule> RULES = Specification.rules();

  private Kit() {}

  /** Returns the rules in the specification's order. */
  public static List<Rule> rules() {
    return RULES;
  }

  /**
   * Returns the rules that {@code request} asks for, in the specification's order.
   *
   * @throws IllegalArgumentException if the request names an unknown rule
   */
  public static List<Rule> rules(Request request) {
    return checks(request).stream().map(Kit::ruleOf).distinct().toList();
  }

  /**
   * Returns how many results {@link #run} will report.
   *
   * @throws IllegalArgumentException if the request names an unknown rule
   */
  public static int count(Request request) {
    return checks(request).size();
  }

  /**
   * Tests one device, and tells {@code progress} of each result on the caller's thread. Backends
   * are found through the context class loader. A test that hangs is left on a daemon thread.
   *
   * @throws IllegalArgumentException if the request has an unknown rule or a malformed selector
   */
  public static Report run(Request request, Consumer<Result> progress) {
    try (Run run = new Run(request)) {
      List<Result> results = new ArrayList<>();
      for (Check check : run.checks()) {
        results.add(run.test(check));
        progress.accept(results.getLast());
      }
      return new Report(
          request,
          run.device(),
          run.unavailableReason(),
          Specification.version(),
          run.digest(),
          results);
    }
  }

  static Rule ruleOf(Check check) {
    return RULES.stream()
        .filter(rule -> rule.id().equals(check.rule()))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(check + " names no rule"));
  }

  /** Returns the tests that {@code request} asks for, in the order of their rules. */
  public static List<Check> checks(Request request) {
    List<Check> all = Checks.all();
    for (String wanted : request.rules()) {
      if (all.stream().noneMatch(check -> answersTo(check, wanted))) {
        throw new IllegalArgumentException(
            "There is no rule '%s'. Name one such as COPY-3, or a group: %s. Put commas between several."
                .formatted(
                    wanted,
                    RULES.stream().map(Rule::group).distinct().collect(Collectors.joining(", "))));
      }
    }
    return all.stream()
        .filter(
            check ->
                request.rules().isEmpty()
                    || request.rules().stream().anyMatch(wanted -> answersTo(check, wanted)))
        .sorted(Comparator.comparingInt(check -> RULES.indexOf(ruleOf(check))))
        .toList();
  }

  private static boolean answersTo(Check check, String wanted) {
    return List.of(check.rule(), ruleOf(check).group(), check.name(), check.methodName()).stream()
        .anyMatch(name -> fold(name).equals(fold(wanted)));
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[\\s_-]", "");
  }
}
