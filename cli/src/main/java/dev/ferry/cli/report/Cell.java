package dev.ferry.cli.report;

import dev.ferry.tck.report.Outcome;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One rule on one backend: its tests, their joint outcome, and that in a few words. */
record Cell(Outcome outcome, String label, List<TestResult> results) {
  static Cell of(List<TestResult> results) {
    long failed = count(results, Outcome.FAILED);
    long passed = count(results, Outcome.PASSED);
    String lacking =
        results.stream()
            .filter(result -> result.outcome() == Outcome.NOT_APPLICABLE)
            .map(result -> result.message().split(":", 2)[0])
            .distinct()
            .collect(Collectors.joining(" "));
    long notRun = count(results, Outcome.NOT_RUN);
    if (failed > 0) {
      return new Cell(Outcome.FAILED, "FAILED " + failed + " of " + results.size(), results);
    }
    if (passed == 0 && lacking.isEmpty()) {
      return new Cell(Outcome.NOT_RUN, "not run", results);
    }
    String label =
        Stream.of(
                passed == 0 ? "" : passed + " passed",
                lacking.isEmpty() ? "" : "n/a " + lacking,
                notRun == 0 ? "" : notRun + " not run")
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining(", "));
    return new Cell(passed > 0 ? Outcome.PASSED : Outcome.NOT_APPLICABLE, label, results);
  }

  private static long count(List<TestResult> results, Outcome outcome) {
    return results.stream().filter(result -> result.outcome() == outcome).count();
  }
}
