package dev.ferry.benchmarks;

import com.google.common.base.Stopwatch;
import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.benchmarks.Result.Status;
import dev.ferry.benchmarks.harness.Effort;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Setting;
import dev.ferry.benchmarks.rows.Rows;
import java.io.File;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code ferry bench}. */
@Command(
    name = "bench",
    description = "Time Ferry beside hand-written baselines.",
    footer = "%nExits with 1 if wrong data arrived or a row threw. A missed target is no error.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class BenchCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "ROW",
      split = ",",
      description = "Run only the rows whose names contain one of these, such as 'lambda'.")
  private List<String> filters = new ArrayList<>();

  @Option(names = "--json", description = "Print JSON, and progress on standard error.")
  private boolean json;

  @Option(names = "--quick", description = "Take fewer and shorter turns, most in this JVM.")
  private boolean quick;

  @Option(names = "--check", description = "Run each row once, small and untimed, for its data.")
  private boolean check;

  @Option(names = "--exact", hidden = true, description = "Take each ROW as a whole name.")
  private boolean exact;

  @Option(
      names = "--aparapi",
      paramLabel = "FOLDER",
      description = "Add Aparapi's rows. The build puts its jars in benchmarks/target/aparapi.")
  private @Nullable Path aparapi;

  /** For picocli. */
  public BenchCommand() {}

  @Override
  public Integer call() {
    PrintWriter out = spec.commandLine().getOut();
    // What a backend prints, and what JMH passes on from its JVMs, would spoil the JSON.
    PrintStream results = System.out;
    System.setOut(System.err);
    try (Device opened = Ferry.open()) {
      DeviceInfo device = opened.info();
      Effort effort = check ? Effort.CHECK : quick ? Effort.QUICK : Effort.FULL;
      // Rows in this JVM share the open device's context. JMH's JVMs may need the GPU for
      // themselves.
      if (effort == Effort.FULL) {
        opened.close();
      }
      return run(device, effort, out);
    } finally {
      System.setOut(results);
    }
  }

  private int run(DeviceInfo device, Effort effort, PrintWriter out) {
    List<Row> rows = select(Rows.on(device.backend()));
    Bench bench = new Bench(device, new Setting(effort, addAparapi()));
    Report report = Report.on(device, effort);
    PrintWriter table = json ? spec.commandLine().getErr() : out;
    table.println(report.heading());
    for (Row row : rows) {
      Stopwatch watch = Stopwatch.createStarted();
      List<Result> results = bench.run(row);
      report.seconds().put(row.id(), watch.elapsed().toMillis() / 1e3);
      for (Result result : results) {
        report.results().add(result);
        if (result.status() != Status.SKIPPED) {
          table.println(Report.line(result));
        }
      }
    }
    out.println(json ? report.json() : report.ending());
    return report.count(Status.FAILED) == 0 ? 0 : 1;
  }

  private List<Row> select(List<Row> rows) {
    for (String filter : filters) {
      if (rows.stream().noneMatch(row -> matches(row, filter))) {
        throw new IllegalArgumentException(
            "No row's name contains '%s'. The rows are: %s."
                .formatted(filter, rows.stream().map(Row::id).collect(Collectors.joining(", "))));
      }
    }
    return rows.stream()
        .filter(row -> filters.isEmpty() || filters.stream().anyMatch(f -> matches(row, f)))
        .toList();
  }

  private boolean matches(Row row, String filter) {
    String name = filter.strip().toLowerCase(Locale.ROOT).replaceAll("[\\s_]+", "-");
    return exact ? row.id().equals(name) : row.id().contains(name);
  }

  /** Returns whether rows will find Aparapi. JMH gives its JVMs this one's class path property. */
  private boolean addAparapi() {
    if (aparapi == null) {
      return getClass().getResource("/com/aparapi/Kernel.class") != null;
    }
    if (check) {
      throw new IllegalArgumentException("--aparapi needs a timed run. Leave out --check.");
    }
    String[] files = aparapi.toFile().list((_, name) -> name.matches("aparapi.*\\.jar"));
    if (files == null || files.length == 0) {
      throw new IllegalArgumentException(
          "There is no aparapi jar in " + aparapi + ". The build makes benchmarks/target/aparapi.");
    }
    System.setProperty(
        "java.class.path",
        System.getProperty("java.class.path")
            + (File.pathSeparator + aparapi.toAbsolutePath() + File.separator + "*"));
    return true;
  }
}
