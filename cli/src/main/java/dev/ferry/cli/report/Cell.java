package dev.ferry.cli.report;

import dev.ferry.tck.report.Outcome;
import java.util.List;
import java.util.stream.Collectors;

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
    if (failed > 0) {
      return new Cell(Outcome.FAILED, "FAILED " + failed + "/" + results.size(), results);
    }
    if (passed > 0) {
      String label = "passed " + passed + "/" + results.size();
      return new Cell(
          Outcome.PASSED, label + (lacking.isEmpty() ? "" : ", n/a " + lacking), results);
    }
    return lacking.isEmpty()
        ? new Cell(Outcome.NOT_RUN, "not run", results)
        : new Cell(Outcome.NOT_APPLICABLE, "n/a " + lacking, results);
  }

  private static long count(List<TestResult> results, Outcome outcome) {
    return results.stream().filter(result -> result.outcome() == outcome).count();
  }
}
