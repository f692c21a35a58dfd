package dev.ferry.cli.report;

import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.Text;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Rule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One backend's column of the report. The components are the JSON's fields.
 *
 * @param note why the verdict is what it is, where no test tells
 */
public record BackendRun(
    String selector,
    Verdict verdict,
    @Nullable String note,
    @Nullable DeviceFacts device,
    @Nullable String digest,
    List<TestResult> results) {

  /** Returns the column of a backend whose turn has not come. */
  public static BackendRun pending(String selector, List<Rule> rules) {
    String note = "The run ended before this backend was done.";
    List<TestResult> results = rules.stream().map(rule -> notRun(rule.id(), note)).toList();
    return new BackendRun(selector, Verdict.INCOMPLETE, note, null, null, results);
  }

  /** Returns the one result that stands for the tests of a rule that was not finished. */
  public static TestResult notRun(String rule, String reason) {
    return new TestResult(rule, "remaining tests", Outcome.NOT_RUN, reason, 0);
  }

  /** Returns the verdict and its note as one line. */
  public String conclusion() {
    return verdict.words() + (note == null ? "" : ". " + Text.oneLine(note));
  }

  /** Returns how many tests had each outcome, in words. */
  public String tally() {
    return Text.format(
        "%d passed, %d failed, %d not applicable, %d not run",
        with(Outcome.PASSED).size(),
        with(Outcome.FAILED).size(),
        with(Outcome.NOT_APPLICABLE).size(),
        with(Outcome.NOT_RUN).size());
  }

  /** Returns the ids of the rules that have a test with {@code outcome}. */
  public List<String> rulesWith(Outcome outcome) {
    return with(outcome).stream().map(TestResult::rule).distinct().toList();
  }

  List<TestResult> with(Outcome outcome) {
    return results.stream().filter(result -> result.outcome() == outcome).toList();
  }

  Cell cell(Rule rule) {
    return Cell.of(results.stream().filter(result -> result.rule().equals(rule.id())).toList());
  }
}
