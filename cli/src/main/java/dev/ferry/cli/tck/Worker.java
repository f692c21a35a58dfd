package dev.ferry.cli.tck;

import dev.ferry.BackendUnavailableException;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.Exit;
import dev.ferry.cli.shell.LogLine;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Report;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.runner.Kit;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** The child JVM that loads a driver and runs the kit on it, one rule after another. */
public final class Worker {
  /** A driver that hangs in one rule mostly hangs in all, and each costs whole time limits. */
  private static final int MAX_HANGS = 3;

  private Worker() {}

  static Duration limitOfOneTest(Request request) {
    return request.timeLimit().multipliedBy(request.size() == Size.THOROUGH ? 10 : 1);
  }

  /** Returns the arguments with which it runs {@code rules}. */
  static List<String> arguments(Request request, List<Rule> rules) {
    return List.of(
        request.selector(),
        Long.toString(request.seed()),
        rules.stream().map(Rule::id).collect(Collectors.joining(",")),
        request.size().name(),
        request.timeLimit().toString());
  }

  /** Runs the rules that {@link #arguments} names. */
  public static void main(String[] arguments) {
    LogLine.install();

    run(
        new Request(
            arguments[0],
            Long.parseLong(arguments[1]),
            List.of(arguments[2].split(",", -1)),
            Size.valueOf(arguments[3]),
            Duration.parse(arguments[4])));
    // A test that hung has left its thread behind.
    System.exit(Exit.OK);
  }

  private static void run(Request request) {
    try {
      DeviceOptions.defaults();
      send(new Message.Found(DeviceFacts.of(Ferry.select(request.selector()))));
    } catch (BackendUnavailableException e) {
      send(new Message.Absent(String.valueOf(e.getMessage())));
      return;
    } catch (IllegalArgumentException e) {
      send(new Message.Refused(String.valueOf(e.getMessage())));
      return;
    }
    Duration limit = limitOfOneTest(request);
    long hangs = 0;
    for (String rule : request.rules()) {
      if (hangs >= MAX_HANGS) {
        send(new Message.GaveUp("The run was given up after " + hangs + " tests hung."));
        return;
      }
      Report report = Kit.run(request.withRules(List.of(rule)), Worker::send);
      report.digest().ifPresent(digest -> send(new Message.Digest(digest)));
      send(new Message.RuleDone());
      if (report.unavailableReason().isPresent()) {
        send(new Message.GaveUp("The device is gone. " + report.unavailableReason().get()));
        return;
      }
      hangs +=
          report.results().stream()
              .filter(test -> test.outcome() == Outcome.FAILED && test.time().compareTo(limit) >= 0)
              .count();
    }
  }

  private static void send(Result result) {
    double seconds = result.time().toMillis() / 1000.0;
    send(
        new Message.Tested(
            new TestResult(
                result.rule().id(), result.test(), result.outcome(), result.message(), seconds)));
  }

  private static void send(Message message) {
    System.out.println(message.encode());
  }
}
