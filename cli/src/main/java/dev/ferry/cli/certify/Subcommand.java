package dev.ferry.cli.certify;

import dev.ferry.cli.certify.Step.Status;
import dev.ferry.cli.shell.ChildJvm;
import dev.ferry.cli.shell.Deadline;
import dev.ferry.cli.shell.Exit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** How another subcommand ended in a JVM of its own, and what it printed on stdout. */
record Subcommand(Status status, String ending, String output) {
  /** Named as text, because that class in turn lists this package's command. */
  private static final String MAIN_CLASS = "dev.ferry.cli.FerryCommand";

  /** The JVM exits with 1 after a crash, as a failed check does, but it says so on stdout. */
  private static final String CRASH_BANNER = "A fatal error has been detected by the Java Runtime";

  static Subcommand run(ChildJvm.Setup setup, String selector, Deadline deadline, String... words)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of("-Dferry.backend=" + selector, MAIN_CLASS));
    arguments.addAll(List.of(words));
    StringBuilder output = new StringBuilder();
    try (ChildJvm child = ChildJvm.start(setup, arguments)) {
      while (child.nextLine(deadline.remaining()).orElse(null) instanceof String line) {
        output.append(line).append('\n');
      }
      int exitCode = child.exitCode(deadline.remaining());
      Status status =
          switch (exitCode) {
            case Exit.OK -> Status.PASSED;
            case Exit.FAILED, Exit.BAD_INPUT ->
                output.indexOf(CRASH_BANNER) < 0 ? Status.FAILED : Status.CRASHED;
            default -> Status.CRASHED;
          };
      String ending = exitCode == Exit.OK ? "" : ChildJvm.describe(exitCode) + "; see steps.log";
      return new Subcommand(status, ending, output.toString());
    } catch (TimeoutException _) {
      String ending = "stopped at its limit of " + deadline.limit().toSeconds() + " s";
      return new Subcommand(Status.TIMED_OUT, ending, output.toString());
    }
  }
}
