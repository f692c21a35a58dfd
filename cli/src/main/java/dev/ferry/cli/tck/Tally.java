package dev.ferry.cli.tck;

import dev.ferry.cli.report.BackendRun;
import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.report.Verdict;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.rules.Check;
import dev.ferry.tck.runner.Kit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is known of one backend so far, over however many workers, and the verdict on it. */
final class Tally {
  private final String selector;
  private final List<Check> checks;
  private final boolean coversEveryTest;
  private final List<TestResult> results = new ArrayList<>();
  private int position;
  private @Nullable DeviceFacts device;
  private @Nullable String digest;
  private @Nullable Verdict stop;
  private @Nullable String note;

  Tally(Request request) {
    selector = request.selector();
    checks = Kit.checks(request);
    coversEveryTest = checks.size() == Kit.count(request.withRules(List.of()));
  }

  /** Returns the index of the first test that has no result, and may be running. */
  int position() {
    return position;
  }

  Check running() {
    return checks.get(position);
  }

  boolean isFinished() {
    return position == checks.size();
  }

  boolean hasFailure() {
    return has(Outcome.FAILED);
  }

  /** Returns how many tests have failed by using up {@code limit}. */
  long hangs(Duration limit) {
    return results.stream()
        .filter(test -> test.outcome() == Outcome.FAILED && test.seconds() >= limit.toSeconds())
        .count();
  }

  void accept(Message message) {
    switch (message) {
      case Message.Found found -> device = found.device();
      case Message.Absent absent -> stop(Verdict.ABSENT, absent.reason());
      case Message.Refused refused -> throw new IllegalArgumentException(refused.reason());
      case Message.GaveUp gaveUp -> stop(Verdict.INCOMPLETE, gaveUp.reason());
      case Message.Tested tested -> {
        digest = tested.digest() == null ? digest : tested.digest();
        results.add(tested.result());
        position++;
      }
      case Message.Spoilt _ -> {}
      case Message.Garbled garbled -> {
        String reason = "The JVM's output is unreadable, and may hide a failure: " + garbled.line();
        if (isFinished()) {
          stop(Verdict.FAILED, reason);
        } else {
          failRunningTest(reason);
        }
      }
    }
  }

  /** Fails the running test, whose worker is gone. Its rule's others would likely do the same. */
  void failRunningRule(String message) {
    String rule = running().rule();
    failRunningTest(message);
    if (!isFinished() && running().rule().equals(rule)) {
      results.add(BackendRun.notRun(rule, "An earlier test of the rule ended the JVM."));
    }
    while (!isFinished() && running().rule().equals(rule)) {
      position++;
    }
  }

  private void failRunningTest(String message) {
    results.add(new TestResult(running().rule(), running().name(), Outcome.FAILED, message, 0));
    position++;
  }

  /** Ends the run short of success. The remaining tests are not run. */
  void stop(Verdict verdict, String reason) {
    stop = verdict;
    note = reason;
    checks.stream()
        .skip(position)
        .map(Check::rule)
        .distinct()
        .forEach(rule -> results.add(BackendRun.notRun(rule, reason)));
    position = checks.size();
  }

  BackendRun finish() {
    if (stop == null && !has(Outcome.PASSED) && !hasFailure()) {
      stop(Verdict.INCOMPLETE, "No test ran.");
    }
    Verdict success = coversEveryTest ? Verdict.CONFORMANT : Verdict.PARTIAL;
    Verdict verdict = hasFailure() ? Verdict.FAILED : stop == null ? success : stop;
    return new BackendRun(selector, verdict, note, device, digest, List.copyOf(results));
  }

  private boolean has(Outcome outcome) {
    return results.stream().anyMatch(result -> result.outcome() == outcome);
  }
}
