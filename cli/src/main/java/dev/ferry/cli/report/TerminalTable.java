package dev.ferry.cli.report;

import com.google.common.base.Strings;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.Text;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Rule;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The report as plain text. The verdicts come last, where the eye is when it has scrolled by. */
final class TerminalTable {
  private static final int RULE_WIDTH = 12;
  private static final int GAP = 3;

  /** One fault often fails dozens of tests, and the first few say what there is to say. */
  private static final int FAILURES_IN_FULL = 5;

  private final KitReport report;
  private final StringBuilder text = new StringBuilder();

  private TerminalTable(KitReport report) {
    this.report = report;
  }

  static String of(KitReport report) {
    return Text.printable(new TerminalTable(report).render());
  }

  private String render() {
    text.append("Ferry TCK: ").append(report.settings()).append('\n');
    for (KitReport.Section section : report.sections()) {
      text.append('\n').append(section.heading()).append('\n');
      row("", BackendRun::selector);
      for (Rule rule : section.rules()) {
        row(rule.id(), run -> run.cell(rule).label());
      }
    }
    report.backends().forEach(this::failures);
    if (report.backends().stream().anyMatch(run -> run.digest() != null)) {
      digests();
    }
    report.backends().forEach(this::verdict);
    return text.toString();
  }

  private void row(String heading, Function<BackendRun, String> cell) {
    StringBuilder line = new StringBuilder("  " + Strings.padEnd(heading, RULE_WIDTH, ' '));
    for (BackendRun run : report.backends()) {
      int width =
          report.rules().stream()
              .mapToInt(rule -> run.cell(rule).label().length())
              .reduce(run.selector().length(), Math::max);
      line.append(Strings.padEnd(cell.apply(run), width + GAP, ' '));
    }
    text.append(line.toString().stripTrailing()).append('\n');
  }

  private void failures(BackendRun run) {
    List<TestResult> failures = run.with(Outcome.FAILED);
    for (TestResult failure : failures.stream().limit(FAILURES_IN_FULL).toList()) {
      text.append(
              Text.format(
                  "\nFAILED on %s: %s %s\n", run.selector(), failure.rule(), failure.test()))
          .append(failure.message().indent(2));
    }
    if (failures.size() > FAILURES_IN_FULL) {
      text.append(
          Text.format(
              "\n%d more failed on %s, in %s. See them with --rule or --report.\n",
              failures.size() - FAILURES_IN_FULL,
              run.selector(),
              failures.stream()
                  .skip(FAILURES_IN_FULL)
                  .map(TestResult::rule)
                  .distinct()
                  .collect(Collectors.joining(", "))));
    }
  }

  private void digests() {
    text.append("\nDigests of the seeded programs: ")
        .append(report.digestConclusion())
        .append('\n');
    int width = report.backends().stream().mapToInt(run -> run.selector().length()).max().orElse(0);
    for (BackendRun run : report.backends()) {
      text.append("  ")
          .append(Strings.padEnd(run.selector(), width + GAP, ' '))
          .append(run.digest() == null ? "none" : run.digest())
          .append('\n');
    }
  }

  private void verdict(BackendRun run) {
    text.append(Text.format("\n%s: %s\n", run.selector(), run.conclusion()));
    DeviceFacts device = run.device();
    if (device != null) {
      text.append(
          Text.format(
              "  device  %s\n  driver  %s\n  tests   %s\n",
              device.title(), Text.oneLine(device.driver()), run.tally()));
      reasons("n/a", run, Outcome.NOT_APPLICABLE);
      reasons("not run", run, Outcome.NOT_RUN);
    }
  }

  private void reasons(String heading, BackendRun run, Outcome outcome) {
    run.with(outcome).stream()
        .map(TestResult::message)
        .filter(reason -> !reason.equals(run.note()))
        .distinct()
        .forEach(reason -> text.append(Text.format("  %-7s %s\n", heading, Text.oneLine(reason))));
  }
}
