package dev.ferry.cli.report;

import static java.util.Objects.requireNonNullElse;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.Mustache;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.Text;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Rule;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The report as one page that loads nothing else. The template escapes every value. */
final class HtmlPage {
  private static final Mustache TEMPLATE =
      new DefaultMustacheFactory().compile("dev/ferry/cli/report/tck.mustache");

  private HtmlPage() {}

  static String of(KitReport report) {
    Map<String, Object> page =
        Map.of(
            "settings", report.settings(),
            "time", report.time(),
            "platform", report.platform(),
            "digests", report.digestConclusion(),
            "digestsDiffer", Boolean.FALSE.equals(report.digestsAgree()),
            "backends", report.backends().stream().map(HtmlPage::backend).toList(),
            "sections", report.sections().stream().map(part -> section(report, part)).toList());
    return TEMPLATE.execute(new StringWriter(), page).toString();
  }

  private static Map<String, Object> backend(BackendRun run) {
    Map<String, Object> values = new HashMap<>();
    values.put("selector", Text.printable(run.selector()));
    values.put("verdict", run.verdict());
    values.put("words", run.verdict().words());
    values.put("note", Text.printable(requireNonNullElse(run.note(), "")));
    values.put("tally", run.tally());
    values.put("digest", requireNonNullElse(run.digest(), "none"));
    List<TestResult> failures = run.with(Outcome.FAILED);
    values.put("firstFailure", failures.stream().limit(1).map(HtmlPage::test).toList());
    values.put("laterFailures", failures.stream().skip(1).map(HtmlPage::test).toList());
    values.put("failureCount", failures.size());
    DeviceFacts device = run.device();
    if (device != null) {
      values.put(
          "device",
          Map.of(
              "name", Text.printable(device.selector() + " " + device.name()),
              "driver", Text.printable(device.driver()),
              "standIn", device.standIn() ? DeviceFacts.STAND_IN : ""));
    }
    return values;
  }

  private static Map<String, Object> section(KitReport report, KitReport.Section section) {
    return Map.of(
        "heading", section.heading(),
        "rules", section.rules().stream().map(rule -> rule(report, rule)).toList());
  }

  private static Map<String, Object> rule(KitReport report, Rule rule) {
    // A rule's text is Markdown with backticks only, so every second piece is code.
    String[] pieces = rule.text().split("`", -1);
    return Map.of(
        "id", rule.id(),
        "pieces",
            IntStream.range(0, pieces.length)
                .mapToObj(i -> Map.of(i % 2 == 0 ? "prose" : "code", pieces[i]))
                .toList(),
        "cells", report.backends().stream().map(run -> cell(run.cell(rule))).toList());
  }

  private static Map<String, Object> cell(Cell cell) {
    return Map.of(
        "outcome", cell.outcome(),
        "label", Text.printable(cell.label()),
        "tests", cell.results().stream().map(HtmlPage::test).toList());
  }

  private static Map<String, Object> test(TestResult result) {
    String message = Text.printable(result.message());
    return Map.of(
        "rule", result.rule(),
        "test", Text.printable(result.test()),
        "outcome", result.outcome(),
        "message", message,
        "remark",
            switch (result.outcome()) {
              case PASSED -> "passed";
              case FAILED -> "failed";
              case NOT_APPLICABLE -> "not applicable: " + message;
              case NOT_RUN -> "not run: " + message;
            });
  }
}
