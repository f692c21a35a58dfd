package dev.ferry.cli.tck;

import dev.ferry.cli.report.BackendRun;
import dev.ferry.cli.report.KitReport;
import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.shell.BackendOption;
import dev.ferry.cli.shell.ChildJvm;
import dev.ferry.cli.shell.CommaList;
import dev.ferry.cli.shell.Deadline;
import dev.ferry.cli.shell.Exit;
import dev.ferry.cli.shell.ProgressBar;
import dev.ferry.cli.shell.ReportFolder;
import dev.ferry.cli.shell.Seconds;
import dev.ferry.cli.shell.Seed;
import dev.ferry.cli.shell.Text;
import dev.ferry.cli.tck.Supervisor.AfterFailure;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.runner.Kit;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code ferry tck}. */
@Command(name = "tck", description = "Test backends against the rules of the specification.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class TckCommand implements Callable<Integer> {
  @Spec private CommandSpec command;
  @Mixin private ProgressBar progress;

  @Option(
      names = "--backend",
      paramLabel = "LIST",
      arity = "1..*",
      hideParamSyntax = true,
      description = "The backends, each a column: cpu,opencl:1. Default: the selected one.")
  private List<String> backends = new ArrayList<>();

  @Option(
      names = {"--classpath", "--class-path", "-cp"},
      paramLabel = "PATH",
      description = "Further jars and folders, as java takes them, with a backend of your own.")
  private List<String> classPath = new ArrayList<>();

  @Option(
      names = "--rule",
      paramLabel = "LIST",
      arity = "1..*",
      hideParamSyntax = true,
      description = "Only these rules or groups: COPY-3,order.")
  private @Nullable List<String> rules;

  @Option(
      names = "--seed",
      paramLabel = "N",
      converter = Seed.class,
      description = "The seed of all data and programs. Default: 1.")
  private @Nullable Long seed;

  @Option(names = "--thorough", description = "Add the large and long tests.")
  private boolean thorough;

  @Option(names = "--reduced", description = "Use less data, for a simulator such as Oclgrind.")
  private boolean reduced;

  @Option(names = "--fail-fast", description = "Stop at the first test that fails.")
  private boolean failFast;

  @Option(
      names = "--time-limit",
      paramLabel = "TIME",
      converter = Seconds.class,
      description = "After this long, such as 90 or 5min, one test counts as hung.")
  private @Nullable Duration timeLimit;

  @Option(
      names = "--report",
      paramLabel = "DIR",
      description = "Write tck.html, tck.json and tck.xml (JUnit) there.")
  private @Nullable Path folder;

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<String> selectors = CommaList.split(backends);
    if (selectors.isEmpty()) {
      if (!classPath.isEmpty() && BackendOption.selector().isEmpty()) {
        throw new IllegalArgumentException("Name the backend on --classpath with --backend.");
      }
      selectors = List.of(Text.oneLine(BackendOption.selector().orElse("auto")));
    }
    Path crashFolder = folder == null ? Path.of(System.getProperty("java.io.tmpdir")) : folder;
    ChildJvm.Setup setup =
        new ChildJvm.Setup(ClassPath.parse(classPath), crashFolder, Redirect.INHERIT);
    Request first = request(selectors.getFirst());
    List<Rule> chosen = Kit.rules(first);
    List<BackendRun> runs = new ArrayList<>();
    selectors.forEach(selector -> runs.add(BackendRun.pending(selector, chosen)));

    // Saved now and after each backend: a bad folder shows at once, and no old report survives.
    KitReport report = save(first, chosen, runs);
    for (int i = 0; i < runs.size(); i++) {
      runs.set(i, test(request(selectors.get(i)), setup));
      report = save(first, chosen, runs);
      if (failFast && !runs.get(i).verdict().isSuccess()) {
        break;
      }
    }
    print(report);
    return report.isSuccess() ? Exit.OK : Exit.FAILED;
  }

  private Request request(String selector) {
    if (thorough && reduced) {
      throw new IllegalArgumentException("Give either --thorough or --reduced, not both.");
    }
    Request request = Request.of(selector);
    request =
        thorough || reduced ? request.withSize(thorough ? Size.THOROUGH : Size.REDUCED) : request;
    request = rules == null ? request : request.withRules(CommaList.split(rules));
    request = seed == null ? request : request.withSeed(seed);
    return timeLimit == null ? request : request.withTimeLimit(timeLimit);
  }

  private BackendRun test(Request request, ChildJvm.Setup setup)
      throws IOException, InterruptedException {
    int total = Kit.count(request);
    AtomicInteger done = new AtomicInteger();
    Consumer<TestResult> advance =
        result ->
            progress.show(done.incrementAndGet(), total, request.selector() + " " + result.rule());
    Consumer<String> stray = line -> command.commandLine().getErr().println(Text.printable(line));
    try {
      return new Supervisor(
              setup, failFast ? AfterFailure.STOP : AfterFailure.CONTINUE, advance, stray)
          .run(request, Deadline.after(ChronoUnit.FOREVER.getDuration()));
    } finally {
      progress.clear();
    }
  }

  private KitReport save(Request request, List<Rule> chosen, List<BackendRun> runs)
      throws IOException {
    KitReport report = KitReport.of(request.seed(), request.size(), chosen, runs);
    if (folder != null) {
      report.writeTo(new ReportFolder(folder));
    }
    return report;
  }

  private void print(KitReport report) {
    if (report.backends().stream().map(BackendRun::device).allMatch(Objects::isNull)) {
      // A table of nothing but "not run" would bury the reason.
      for (BackendRun run : report.backends()) {
        command
            .commandLine()
            .getErr()
            .println("ferry: " + run.selector() + ": " + run.conclusion());
      }
      return;
    }
    PrintWriter out = command.commandLine().getOut();
    out.print(report.text());
    if (folder != null) {
      out.println("\nReports: " + folder.resolve("tck.html") + ", tck.json, tck.xml");
    }
    out.flush();
  }
}
