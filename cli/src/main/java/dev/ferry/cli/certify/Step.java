package dev.ferry.cli.certify;

import dev.ferry.cli.shell.Text;
import java.time.Duration;
import java.util.Locale;

/** One check on one device, and how it went. The components are the JSON's fields. */
record Step(String check, String device, Status status, double seconds, String detail) {
  enum Status {
    PASSED,
    FAILED,
    CRASHED,
    TIMED_OUT,
    NOT_RUN;

    String words() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** How a step ended, and a line on that. */
  record Ending(Status status, String detail) {}

  static Step notRun(Task task, String reason) {
    return of(task, new Ending(Status.NOT_RUN, reason), Duration.ZERO);
  }

  static Step of(Task task, Ending ending, Duration time) {
    double seconds = time.toMillis() / 1000.0;
    return new Step(task.check().word(), task.device(), ending.status(), seconds, ending.detail());
  }

  String row() {
    return Text.format(
            "%-10s %-10s %-10s %4.0f s  %s", check, device, status, seconds, Text.oneLine(detail))
        .stripTrailing();
  }
}
