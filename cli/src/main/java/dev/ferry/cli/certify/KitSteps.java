package dev.ferry.cli.certify;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import dev.ferry.cli.certify.Step.Ending;
import dev.ferry.cli.certify.Step.Status;
import dev.ferry.cli.report.BackendRun;
import dev.ferry.cli.report.KitReport;
import dev.ferry.cli.report.Verdict;
import dev.ferry.cli.shell.Deadline;
import dev.ferry.cli.shell.ReportFolder;
import dev.ferry.cli.tck.Supervisor;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.runner.Kit;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The steps that run the TCK, and their joint report. */
final class KitSteps {
  private static final Duration LEAST_TEST_LIMIT = Duration.ofSeconds(30);

  private final Request settings;
  private final Supervisor supervisor;
  private final Map<String, BackendRun> runs = new LinkedHashMap<>();
  private final Map<String, BackendRun> thoroughRuns = new LinkedHashMap<>();

  /** One hung test must not take its whole step, so its limit follows the {@code totalTime}. */
  KitSteps(Request settings, Duration totalTime, StepLog log) {
    this.settings =
        settings.withTimeLimit(Comparators.max(LEAST_TEST_LIMIT, totalTime.dividedBy(12)));
    supervisor = new Supervisor(log.setup(), Supervisor.AfterFailure.CONTINUE, log::add, log::add);
  }

  void expect(String device) {
    runs.put(device, BackendRun.pending(device, Kit.rules()));
  }

  Ending run(String device, Deadline limit) throws IOException, InterruptedException {
    BackendRun run = supervisor.run(request(device, settings.size()), limit);
    runs.put(device, run);
    return ending(run, limit);
  }

  /** Runs the rules that had tests left out, such as those above 2 GiB, at the thorough size. */
  Ending runThoroughly(String device, Deadline limit, ReportFolder folder)
      throws IOException, InterruptedException {
    List<String> open = requireNonNull(runs.get(device)).rulesWith(Outcome.NOT_RUN);
    Request request = request(device, Size.THOROUGH).withRules(open);
    BackendRun run = supervisor.run(request, limit);
    thoroughRuns.put(device, run);
    KitReport.of(settings.seed(), Size.THOROUGH, Kit.rules(request), List.of(run)).writeTo(folder);
    return ending(run, limit);
  }

  /** Returns the rules with tests that gave no verdict, in the runs that were otherwise whole. */
  List<Omission> omissions() {
    List<Omission> omissions = new ArrayList<>();
    runs.forEach(
        (device, run) -> {
          if (run.verdict().isSuccess()) {
            omissions.addAll(omissions(run, thoroughRuns.get(device)));
          }
        });
    return omissions;
  }

  /** A test that was left to the {@code thorough} run may give no verdict there either. */
  static List<Omission> omissions(BackendRun run, @Nullable BackendRun thorough) {
    String page = "tck.html";
    List<Omission> omissions = new ArrayList<>();
    omit(run, Outcome.NOT_APPLICABLE, "TCK tests not applicable", page).ifPresent(omissions::add);
    if (thorough == null) {
      omit(run, Outcome.NOT_RUN, "TCK tests not run", page).ifPresent(omissions::add);
    } else {
      String thoroughPage = Check.THOROUGH.word() + "/" + page;
      omit(thorough, Outcome.NOT_APPLICABLE, "thorough TCK tests not applicable", thoroughPage)
          .ifPresent(omissions::add);
      omit(thorough, Outcome.NOT_RUN, "TCK tests not run", thoroughPage).ifPresent(omissions::add);
    }
    return omissions;
  }

  private static Optional<Omission> omit(
      BackendRun run, Outcome outcome, String what, String page) {
    return Optional.of(String.join(", ", run.rulesWith(outcome)))
        .filter(rules -> !rules.isEmpty())
        .map(rules -> new Omission(run.selector(), what, page + " says why, under " + rules));
  }

  KitReport report() {
    return KitReport.of(settings.seed(), settings.size(), Kit.rules(), List.copyOf(runs.values()));
  }

  private Request request(String device, Size size) {
    // The kit gives a thorough test ten times the limit; twice is what the step has room for.
    Duration limit = settings.timeLimit().dividedBy(size == Size.THOROUGH ? 5 : 1);
    return new Request(device, settings.seed(), List.of(), size, limit);
  }

  private static Ending ending(BackendRun run, Deadline limit) {
    boolean late = run.verdict() == Verdict.INCOMPLETE && !limit.remaining().isPositive();
    Status status =
        run.verdict().isSuccess() ? Status.PASSED : late ? Status.TIMED_OUT : Status.FAILED;
    List<String> broken = run.rulesWith(Outcome.FAILED);
    return new Ending(
        status,
        run.tally()
            + (broken.isEmpty() ? "" : ". Broken: " + String.join(", ", broken))
            + (run.note() == null ? "" : ". " + run.note()));
  }
}
