package dev.ferry.cli.certify;

import com.google.gson.Gson;
import dev.ferry.cli.certify.Step.Ending;
import dev.ferry.cli.devices.Inventory;
import dev.ferry.cli.report.KitReport;
import dev.ferry.cli.shell.Deadline;
import dev.ferry.cli.shell.ReportFolder;
import dev.ferry.cli.shell.Text;
import dev.ferry.tck.report.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs the steps, each in a JVM of its own, and writes every report again after each. */
final class Certification {
  /** With less than this, a step could only be stopped before it had begun. */
  private static final Duration LEAST_TIME = Duration.ofSeconds(1);

  private final ReportFolder folder;
  private final Deadline budget;
  private final List<String> wanted;
  private final Archive archive;
  private final StepLog log;
  private final KitSteps kit;
  private final BenchSteps bench;
  private final List<Task> plan = new ArrayList<>(List.of(new Task(Check.DEVICES, "all")));
  private final List<Step> done = new ArrayList<>();
  private List<Inventory.Backend> backends = List.of();

  /** Prepares for the backends and devices in {@code wanted}, or every device if it is empty. */
  Certification(ReportFolder folder, Deadline budget, List<String> wanted) throws IOException {
    this.folder = folder;
    this.budget = budget;
    this.wanted = wanted;
    Request settings = Request.of("auto");
    archive = new Archive(folder);
    log = StepLog.start(folder);
    kit = new KitSteps(settings, budget.limit(), log);
    bench = new BenchSteps(log);
  }

  Certificate run(Consumer<Step> progress) throws IOException, InterruptedException {
    while (done.size() < plan.size() && budget.remaining().compareTo(LEAST_TIME) > 0) {
      save("the run ended before this step was done");
      Task task = plan.get(done.size());
      Duration time = task.check().limit(budget.limit(), budget.remaining());
      log.add(
          Text.format(
              "==== %s %s, for at most %d s",
              task.check().word(), task.device(), time.toSeconds()));
      Deadline limit = Deadline.after(time);
      done.add(Step.of(task, perform(task, limit), limit.elapsed()));
      progress.accept(done.getLast());
    }
    return save("no time was left; choose devices with --backend, or raise --total-time");
  }

  private Ending perform(Task task, Deadline limit) throws IOException, InterruptedException {
    String device = task.device();
    return switch (task.check()) {
      case DEVICES -> findDevices(limit);
      case SELFTEST -> selftest(device, limit);
      case TCK -> kit.run(device, limit);
      case BLAS -> blas(device, limit);
      case BENCH -> bench.run(device, limit);
      case BANDWIDTH -> bandwidth(device, limit);
      case THOROUGH ->
          kit.runThoroughly(
              device, limit, new ReportFolder(folder.path().resolve(Check.THOROUGH.word())));
    };
  }

  private Ending findDevices(Deadline limit) throws IOException, InterruptedException {
    Subcommand run = Subcommand.run(log, limit, "devices", "--backend=cpu", "--json");
    Optional<Survey> found =
        run.json()
            .map(json -> Survey.of(new Gson().fromJson(json, Inventory.class).backends(), wanted));
    Survey survey = found.orElseGet(() -> Survey.byName(wanted));
    backends = survey.backends();
    plan.addAll(survey.plan());
    survey.plan().forEach(task -> kit.expect(task.device()));
    return run.with(found.map(_ -> ""));
  }

  private Ending selftest(String device, Deadline limit) throws IOException, InterruptedException {
    Subcommand run = Subcommand.run(log, limit, "selftest", "--backend=" + device);
    return run.with(
        run.output().stream()
            .filter(line -> line.matches("(upload|download) .*|kernel +not run.*"))
            .map(line -> line.replaceAll(" +", " "))
            .reduce((one, other) -> one + ", " + other));
  }

  private Ending blas(String device, Deadline limit) throws IOException, InterruptedException {
    Subcommand run = Subcommand.runProgram(log, limit, BlasCheck.class.getName(), device);
    return run.with(
        run.output().stream()
            .filter(line -> line.startsWith(BlasCheck.FINDING))
            .map(line -> line.substring(BlasCheck.FINDING.length()))
            .findFirst());
  }

  private Ending bandwidth(String device, Deadline limit) throws IOException, InterruptedException {
    Path plot = folder.path().resolve("bandwidth.svg").toAbsolutePath();
    Files.deleteIfExists(plot);
    Subcommand run =
        Subcommand.run(
            log, limit, "bandwidth", "--backend=" + device, "--millis=30", "--out=" + plot);
    return run.with(Optional.of("the table is in " + StepLog.NAME).filter(_ -> Files.exists(plot)));
  }

  private Certificate save(String whyNotRun) throws IOException {
    KitReport report = kit.report();
    report.writeTo(folder);
    folder.write("bench.json", bench.json());
    List<Step> steps = new ArrayList<>(done);
    plan.stream().skip(done.size()).forEach(task -> steps.add(Step.notRun(task, whyNotRun)));
    List<Omission> leftOut =
        new ArrayList<>(Omission.of(backends, plan.stream().map(Task::device).toList()));
    leftOut.addAll(kit.omissions());
    leftOut.addAll(bench.omissions());
    Certificate certificate = Certificate.of(backends, steps, leftOut, report.digestsAgree());
    certificate.writeTo(folder);
    archive.write();
    return certificate;
  }
}
