package dev.ferry.cli.certify;

import static java.nio.file.StandardOpenOption.APPEND;

import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import dev.ferry.cli.certify.Step.Status;
import dev.ferry.cli.report.BackendRun;
import dev.ferry.cli.report.KitReport;
import dev.ferry.cli.report.Verdict;
import dev.ferry.cli.shell.ChildJvm;
import dev.ferry.cli.shell.Deadline;
import dev.ferry.cli.shell.ReportFolder;
import dev.ferry.cli.shell.Text;
import dev.ferry.cli.tck.Supervisor;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.runner.Kit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Runs the steps, each in a JVM of its own, and writes every report again after each. */
final class Certification {
  private static final String LOG = "steps.log";

  private final ReportFolder folder;
  private final Deadline budget;
  private final Consumer<Step> progress;
  private final Path log;
  private final ChildJvm.Setup setup;
  private final Request kitSettings = Request.of("auto").withRules(List.of());
  private final List<Step> steps = new ArrayList<>();
  private final Map<String, BackendRun> kitRuns = new LinkedHashMap<>();
  private final Map<String, JsonElement> benchmarks = new LinkedHashMap<>();
  private Survey survey = new Survey(List.of(), List.of());

  Certification(ReportFolder folder, Deadline budget, Consumer<Step> progress) {
    this.folder = folder;
    this.budget = budget;
    this.progress = progress;
    log = folder.path().resolve(LOG);
    setup = new ChildJvm.Setup(List.of(), folder.path(), Redirect.appendTo(log.toFile()));
  }

  /** Certifies the backends and devices in {@code wanted}, or every device if it is empty. */
  Certificate run(List<String> wanted) throws IOException, InterruptedException {
    folder.write(LOG, "");
    findDevices(wanted);
    List<String> targets = survey.targets();
    List<Check> plan =
        Arrays.stream(Check.values())
            .flatMap(check -> Collections.nCopies(targets.size(), check).stream())
            .toList();
    int first = steps.size();
    for (int i = 0; i < plan.size(); i++) {
      steps.add(Step.pending(plan.get(i), targets.get(i % targets.size())));
    }
    targets.forEach(device -> kitRuns.put(device, BackendRun.pending(device, Kit.rules())));
    for (int i = 0; i < plan.size() && budget.remaining().isPositive(); i++) {
      save();
      Deadline limit =
          Deadline.after(Check.limitOfFirst(plan.subList(i, plan.size()), budget.remaining()));
      Step step = perform(plan.get(i), steps.get(first + i).device(), limit);
      steps.set(first + i, step);
      progress.accept(step);
    }
    return save();
  }

  private void findDevices(List<String> wanted) throws IOException, InterruptedException {
    Deadline limit = Deadline.after(budget.limit().dividedBy(8));
    log("==== devices");
    Subcommand listing = subcommand("cpu", limit, "devices", "--json");
    Optional<Survey> found = Survey.parse(listing.output(), wanted);
    survey = found.orElseGet(() -> Survey.byName(wanted));
    steps.add(step("devices", "", listing, found.isPresent(), limit));
    progress.accept(steps.getFirst());
  }

  private Step perform(Check check, String device, Deadline limit)
      throws IOException, InterruptedException {
    log("==== " + check.word() + " " + device);
    return switch (check) {
      case SELFTEST -> selftest(device, limit);
      case TCK -> kit(device, limit);
      case BENCH -> bench(device, limit);
    };
  }

  private Step selftest(String device, Deadline limit) throws IOException, InterruptedException {
    Subcommand run = subcommand(device, limit, "selftest");
    boolean reported = run.output().contains("PASSED");
    if (run.status() != Status.PASSED || !reported) {
      return step("selftest", device, run, reported, limit);
    }
    String rates =
        run.output()
            .lines()
            .filter(line -> line.endsWith("GB/s"))
            .collect(Collectors.joining(", "));
    return Step.of("selftest", device, Status.PASSED, limit.elapsed(), rates.replaceAll(" +", " "));
  }

  private Step kit(String device, Deadline limit) throws IOException, InterruptedException {
    Request request =
        new Request(
            device, kitSettings.seed(), List.of(), kitSettings.size(), kitSettings.timeLimit());
    BackendRun run = new Supervisor(setup, _ -> {}, this::log).run(request, Kit.rules(), limit);
    kitRuns.put(device, run);
    boolean late = run.verdict() == Verdict.INCOMPLETE && !limit.remaining().isPositive();
    Status status =
        run.verdict().isSuccess() ? Status.PASSED : late ? Status.TIMED_OUT : Status.FAILED;
    return Step.of(
        "tck", device, status, limit.elapsed(), run.conclusion() + " (" + run.tally() + ")");
  }

  private Step bench(String device, Deadline limit) throws IOException, InterruptedException {
    Subcommand run = subcommand(device, limit, "bench", "--quick", "--json");
    try {
      JsonElement figures = JsonParser.parseString(run.output());
      if (figures.isJsonObject()) {
        benchmarks.put(device, figures);
      }
    } catch (JsonParseException e) {
      log("That is not JSON: " + e.getMessage());
    }
    return step("bench", device, run, benchmarks.containsKey(device), limit);
  }

  /** An exit code of 0 without a report, as from a driver that calls exit, is no pass. */
  private static Step step(
      String check, String device, Subcommand run, boolean reported, Deadline limit) {
    return run.status() == Status.PASSED && !reported
        ? Step.of(check, device, Status.FAILED, limit.elapsed(), "gave no report; see " + LOG)
        : Step.of(check, device, run.status(), limit.elapsed(), run.ending());
  }

  private Subcommand subcommand(String selector, Deadline limit, String... words)
      throws IOException, InterruptedException {
    Subcommand run = Subcommand.run(setup, selector, limit, words);
    log(run.output());
    return run;
  }

  private Certificate save() throws IOException {
    KitReport kit =
        KitReport.of(
            kitSettings.seed(), kitSettings.size(), Kit.rules(), List.copyOf(kitRuns.values()));
    kit.writeTo(folder);
    folder.write("bench.json", Text.json(benchmarks) + "\n");
    Certificate certificate = Certificate.of(survey.backends(), steps, kit.digestsAgree());
    certificate.writeTo(folder);
    return certificate;
  }

  private void log(String text) {
    try {
      Files.writeString(log, text + "\n", APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
