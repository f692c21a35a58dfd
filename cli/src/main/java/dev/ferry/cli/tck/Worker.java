package dev.ferry.cli.tck;

import dev.ferry.BackendUnavailableException;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.Exit;
import dev.ferry.cli.shell.LogLine;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.rules.Check;
import dev.ferry.tck.runner.Run;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The child JVM that opens a driver once, and runs tests on it until the device fails. */
public final class Worker {
  private Worker() {}

  /** Returns the arguments with which it runs the request's tests from index {@code first} on. */
  static List<String> arguments(Request request, int first) {
    return Stream.concat(
            Stream.of(
                Integer.toString(first),
                request.selector(),
                Long.toString(request.seed()),
                request.size().name(),
                request.timeLimit().toString()),
            request.rules().stream())
        .toList();
  }

  /** Runs the tests that {@link #arguments} names. */
  public static void main(String[] arguments) {
    LogLine.install();
    Request request =
        new Request(
            arguments[1],
            Long.parseLong(arguments[2]),
            List.of(arguments).subList(5, arguments.length),
            Size.valueOf(arguments[3]),
            Duration.parse(arguments[4]));
    if (findDevice(request.selector())) {
      run(request, Integer.parseInt(arguments[0]));
    }
    // A test that hung has left its thread behind.
    System.exit(Exit.OK);
  }

  private static boolean findDevice(String selector) {
    try {
      DeviceOptions.defaults();
      send(new Message.Found(DeviceFacts.of(Ferry.select(selector))));
      return true;
    } catch (BackendUnavailableException e) {
      send(new Message.Absent(String.valueOf(e.getMessage())));
    } catch (IllegalArgumentException e) {
      send(new Message.Refused(String.valueOf(e.getMessage())));
    }
    return false;
  }

  private static void run(Request request, int first) {
    try (Run run = new Run(request)) {
      if (run.unavailableReason().isPresent()) {
        send(new Message.GaveUp("The device is gone. " + run.unavailableReason().get()));
        return;
      }
      for (Check check : run.checks().subList(first, run.checks().size())) {
        Result result = run.test(check);
        double seconds = result.time().toMillis() / 1000.0;
        send(
            new Message.Tested(
                new TestResult(
                    check.rule(), result.test(), result.outcome(), result.message(), seconds),
                run.digest().orElse(null)));
        if (run.deviceFailed()) {
          send(new Message.Spoilt());
          return;
        }
      }
    }
  }

  private static void send(Message message) {
    System.out.println(message.encode());
  }
}
