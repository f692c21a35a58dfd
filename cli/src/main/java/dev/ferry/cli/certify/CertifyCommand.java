package dev.ferry.cli.certify;

import dev.ferry.DeviceOptions;
import dev.ferry.cli.shell.CommaList;
import dev.ferry.cli.shell.Deadline;
import dev.ferry.cli.shell.Exit;
import dev.ferry.cli.shell.ReportFolder;
import dev.ferry.cli.shell.Seconds;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code ferry certify}. */
@Command(
    name = "certify",
    description = "Run the self-test, the TCK, matrix products and the benchmarks on each device.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class CertifyCommand implements Callable<Integer> {
  @Spec private CommandSpec command;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "Where the reports go.")
  private Path folder;

  @Option(
      names = "--backend",
      paramLabel = "LIST",
      arity = "1..*",
      hideParamSyntax = true,
      description = "Only these backends or devices: cuda:0,cpu. Default: every device.")
  private List<String> backends = new ArrayList<>();

  @Option(
      names = "--total-time",
      paramLabel = "TIME",
      converter = Seconds.class,
      defaultValue = "460s",
      description = "The time that the steps share, such as 20min. Default: ${DEFAULT-VALUE}.")
  private Duration totalTime;

  @Override
  public Integer call() throws IOException, InterruptedException {
    // A malformed limit is refused here, not by every step in turn.
    DeviceOptions.defaults();
    PrintWriter err = command.commandLine().getErr();
    Certificate certificate =
        new Certification(
                new ReportFolder(folder), Deadline.after(totalTime), CommaList.split(backends))
            .run(step -> err.println(step.row()));
    command
        .commandLine()
        .getOut()
        .println(
            certificate.text()
                + "\nReports: "
                + folder
                + ", and all of them in "
                + folder.resolve(Archive.NAME));
    return certificate.passed() ? Exit.OK : Exit.FAILED;
  }
}
