package dev.ferry.cli.certify;

import static java.nio.file.StandardOpenOption.APPEND;

import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.shell.ChildJvm;
import dev.ferry.cli.shell.ReportFolder;
import dev.ferry.cli.shell.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** All that the steps print, written as it comes, so that it outlasts a kill. */
record StepLog(Path file) {
  static final String NAME = "steps.log";

  static StepLog start(ReportFolder folder) throws IOException {
    folder.write(NAME, "");
    return new StepLog(folder.path().resolve(NAME));
  }

  /** Returns the set-up of a child whose stderr goes here, and its crash log beside this. */
  ChildJvm.Setup setup() {
    return new ChildJvm.Setup(
        List.of(), file.toAbsolutePath().resolveSibling(""), Redirect.appendTo(file.toFile()));
  }

  void add(TestResult result) {
    String message = result.message().isEmpty() ? "" : "\n" + result.message().indent(2);
    add(
        Text.format(
                "%s %s: %s in %.2f s%s",
                result.rule(), result.test(), result.outcome(), result.seconds(), message)
            .stripTrailing());
  }

  void add(String text) {
    try {
      Files.writeString(file, Text.printable(text) + "\n", APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
