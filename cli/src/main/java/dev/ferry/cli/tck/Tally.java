package dev.ferry.cli.tck;

import dev.ferry.cli.report.BackendRun;
import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.report.Verdict;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.runner.Kit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is known of one backend so far, over however many workers, and the verdict on it. */
final class Tally {
  private final String selector;
  private final boolean coversEveryRule;
  private final Deque<Rule> pending;
  private final List<TestResult> results = new ArrayList<>();
  private @Nullable DeviceFacts device;
  private @Nullable String digest;
  private @Nullable Verdict stop;
  private @Nullable String note;

  Tally(String selector, List<Rule> rules) {
    this.selector = selector;
    coversEveryRule = rules.containsAll(Kit.rules());
    pending = new ArrayDeque<>(rules);
  }

  /** Returns the rules that are not finished, of which the first may be running. */
  List<Rule> pending() {
    return List.copyOf(pending);
  }

  void accept(Message message) {
    switch (message) {
      case Message.Found found -> device = found.device();
      case Message.Absent absent -> stop(Verdict.ABSENT, absent.reason());
      case Message.Refused refused -> throw new IllegalArgumentException(refused.reason());
      case Message.GaveUp gaveUp -> stop(Verdict.INCOMPLETE, gaveUp.reason());
      case Message.Tested tested -> results.add(tested.result());
      case Message.Digest found -> digest = found.digest();
      case Message.RuleDone _ -> pending.removeFirst();
      case Message.Garbled garbled ->
          fail("The JVM's output is unreadable, and may hide a failure: " + garbled.line());
    }
  }

  /** Fails the running rule, whose worker is gone. */
  void failRunningRule(String message) {
    fail(message);
    pending.removeFirst();
  }

  private void fail(String message) {
    results.add(new TestResult(pending.getFirst().id(), "the JVM", Outcome.FAILED, message, 0));
  }

  /** Ends the run short of success. The pending rules are not run. */
  void stop(Verdict verdict, String reason) {
    stop = verdict;
    note = reason;
    pending.forEach(rule -> results.add(BackendRun.notRun(rule, reason)));
    pending.clear();
  }

  BackendRun finish() {
    if (stop == null && !has(Outcome.PASSED) && !has(Outcome.FAILED)) {
      stop(Verdict.INCOMPLETE, "No test ran.");
    }
    Verdict success = coversEveryRule ? Verdict.CONFORMANT : Verdict.PARTIAL;
    Verdict verdict = has(Outcome.FAILED) ? Verdict.FAILED : stop == null ? success : stop;
    return new BackendRun(selector, verdict, note, device, digest, List.copyOf(results));
  }

  private boolean has(Outcome outcome) {
    return results.stream().anyMatch(result -> result.outcome() == outcome);
  }
}
