package dev.ferry.cli.certify;

import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import dev.ferry.cli.certify.Step.Ending;
import dev.ferry.cli.certify.Step.Status;
import dev.ferry.cli.shell.ChildJvm;
import dev.ferry.cli.shell.Deadline;
import dev.ferry.cli.shell.Exit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;

/** How another subcommand ended in a JVM of its own, and the lines that it printed on stdout. */
record Subcommand(Ending ending, List<String> output) {
  /** Named as text, because that class in turn lists this package's command. */
  private static final String MAIN_CLASS = "dev.ferry.cli.FerryCommand";

  /** The JVM exits with 1 after a crash, as a failed check does, but it says so on stdout. */
  private static final String CRASH_BANNER = "A fatal error has been detected by the Java Runtime";

  private static final String SEE_LOG = "; see " + StepLog.NAME;

  static Subcommand run(StepLog log, Deadline deadline, String... words)
      throws IOException, InterruptedException {
    return runProgram(log, deadline, MAIN_CLASS, words);
  }

  /** Runs a program that is no subcommand, but ends as one does. */
  static Subcommand runProgram(StepLog log, Deadline deadline, String mainClass, String... words)
      throws IOException, InterruptedException {
    if (!deadline.remaining().isPositive()) {
      return new Subcommand(new Ending(Status.TIMED_OUT, "no time was left"), List.of());
    }
    List<String> output = new ArrayList<>();
    try (ChildJvm child = ChildJvm.start(log.setup(), mainClass, List.of(words))) {
      String line;
      while ((line = child.nextLine(deadline.remaining())) != null) {
        output.add(line);
        log.add(line);
      }
      int exitCode = child.exitCode(deadline.remaining());
      boolean crashed = output.stream().anyMatch(text -> text.contains(CRASH_BANNER));
      Status status =
          switch (exitCode) {
            case Exit.OK -> Status.PASSED;
            case Exit.FAILED, Exit.BAD_INPUT -> crashed ? Status.CRASHED : Status.FAILED;
            default -> Status.CRASHED;
          };
      String detail = exitCode == Exit.OK ? "" : ChildJvm.describe(exitCode) + SEE_LOG;
      return new Subcommand(new Ending(status, detail), output);
    } catch (TimeoutException _) {
      String detail = "stopped at its limit of " + deadline.limit().toSeconds() + " s" + SEE_LOG;
      return new Subcommand(new Ending(Status.TIMED_OUT, detail), output);
    }
  }

  /** Returns the indented object in the output, around which a driver may have printed. */
  Optional<JsonElement> json() {
    int first = output.indexOf("{");
    int last = output.lastIndexOf("}");
    if (first < 0 || last < first) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          JsonParser.parseString(String.join("\n", output.subList(first, last + 1))));
    } catch (JsonParseException _) {
      return Optional.empty();
    }
  }

  /** An exit code of 0 with no {@code finding}, as from a driver that calls exit, is no pass. */
  Ending with(Optional<String> finding) {
    return ending.status() != Status.PASSED
        ? ending
        : finding
            .map(text -> new Ending(Status.PASSED, text))
            .orElse(new Ending(Status.FAILED, "gave no report" + SEE_LOG));
  }
}
