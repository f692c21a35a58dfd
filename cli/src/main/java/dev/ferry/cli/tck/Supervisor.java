package dev.ferry.cli.tck;

import com.google.common.collect.Comparators;
import dev.ferry.cli.report.BackendRun;
import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.report.Verdict;
import dev.ferry.cli.shell.ChildJvm;
import dev.ferry.cli.shell.Deadline;
import dev.ferry.cli.shell.Text;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.runner.Kit;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Runs the kit on one backend. When a worker dies or its device fails, that costs the running test,
 * and another worker does the rest.
 */
public final class Supervisor {
  private static final int MAX_LOST_WORKERS = 5;

  /** A driver that hangs in one test mostly hangs in all, and each costs a whole time limit. */
  private static final int MAX_HANGS = 3;

  private static final Duration START_UP = Duration.ofSeconds(60);

  /** The lines of a crashing JVM's notice that give the signal, the frame and the log. */
  private static final Pattern CRASH_FACT =
      Pattern.compile("^#( +SIG[A-Z]+ | [CVvJj] |.*hs_err_\\d+\\.log$)");

  private final ChildJvm.Setup setup;
  private final AfterFailure afterFailure;
  private final Consumer<TestResult> progress;
  private final Consumer<String> strayOutput;

  /** What becomes of the remaining tests once one has failed. */
  public enum AfterFailure {
    CONTINUE,
    STOP
  }

  /** How a worker ended badly, whether it had got as far as the tests, and its crash notice. */
  private record Loss(String how, boolean foundDevice, String crashNotice) {
    String describe(String when) {
      return ("The JVM " + how + " " + when + ".\n" + crashNotice).strip();
    }
  }

  /** {@code strayOutput} gets the lines that a driver or a crashing JVM prints on stdout. */
  public Supervisor(
      ChildJvm.Setup setup,
      AfterFailure afterFailure,
      Consumer<TestResult> progress,
      Consumer<String> strayOutput) {
    this.setup = setup;
    this.afterFailure = afterFailure;
    this.progress = progress;
    this.strayOutput = strayOutput;
  }

  /** Runs the tests. Those that {@code deadline} leaves no time for are reported as not run. */
  public BackendRun run(Request request, Deadline deadline)
      throws IOException, InterruptedException {
    Tally tally = new Tally(request);
    int lost = 0;
    try {
      while (!tally.isFinished()) {
        if (mustStop(tally)) {
          tally.stop(Verdict.FAILED, "The run stopped at its first failure.");
        } else if (lost == MAX_LOST_WORKERS) {
          tally.stop(Verdict.FAILED, "The run was given up after " + lost + " JVMs were lost.");
        } else if (tally.hangs(limitOfOneTest(request)) >= MAX_HANGS) {
          tally.stop(Verdict.FAILED, "The run was given up after " + MAX_HANGS + " tests hung.");
        } else {
          Optional<Loss> loss = follow(request, tally, deadline);
          loss.ifPresent(found -> charge(found, request, tally));
          lost += loss.isPresent() ? 1 : 0;
        }
      }
    } catch (TimeoutException _) {
      long seconds = deadline.limit().toSeconds();
      String where = tally.isFinished() ? "after the last test" : "in " + tally.running().rule();
      tally.stop(Verdict.INCOMPLETE, "The run's " + seconds + " s ran out " + where + ".");
    }
    return tally.finish();
  }

  private boolean mustStop(Tally tally) {
    return afterFailure == AfterFailure.STOP && tally.hasFailure();
  }

  private static Duration limitOfOneTest(Request request) {
    return request.timeLimit().multipliedBy(request.size() == Size.THOROUGH ? 10 : 1);
  }

  /** Follows one worker to its end, and throws only if {@code deadline} passes. */
  private Optional<Loss> follow(Request request, Tally tally, Deadline deadline)
      throws IOException, InterruptedException, TimeoutException {
    // The kit reports a hung test itself, so longer silence means that the whole JVM is stuck.
    Duration patience = limitOfOneTest(request).multipliedBy(2).plusSeconds(5);
    Deadline silence = Deadline.after(patience.plus(START_UP));
    boolean foundDevice = false;
    StringBuilder notice = new StringBuilder();
    try (ChildJvm worker =
        ChildJvm.start(
            setup, Worker.class.getName(), Worker.arguments(request, tally.position()))) {
      String line;
      while ((line = worker.nextLine(sooner(silence, deadline))) != null) {
        Message message = Message.decode(line).orElse(null);
        if (message != null) {
          silence = Deadline.after(patience);
          foundDevice |= message instanceof Message.Found;
          deliver(message, request, tally);
          // After a garbled line it is not known which test the worker has reached.
          if (message instanceof Message.Spoilt
              || message instanceof Message.Garbled
              || mustStop(tally)) {
            return Optional.empty();
          }
        } else {
          strayOutput.accept(line);
          notice.append(CRASH_FACT.matcher(line).find() ? line + "\n" : "");
        }
      }
      int exitCode = worker.exitCode(sooner(silence, deadline));
      String how = notice.isEmpty() ? "ended with " + ChildJvm.describe(exitCode) : "crashed";
      return exitCode == 0 && tally.isFinished()
          ? Optional.empty()
          : Optional.of(new Loss(how, foundDevice, notice.toString()));
    } catch (TimeoutException e) {
      if (!deadline.remaining().isPositive()) {
        throw e;
      }
      String how = "hung for " + silence.limit().toSeconds() + " s and was killed";
      return Optional.of(new Loss(how, foundDevice, ""));
    }
  }

  private void deliver(Message message, Request request, Tally tally) {
    if (message instanceof Message.Tested(TestResult result, var digest)) {
      TestResult amended = new Repeat(request, setup.classPath()).amend(result);
      tally.accept(new Message.Tested(amended, digest));
      progress.accept(amended);
    } else {
      tally.accept(message);
    }
  }

  private void charge(Loss loss, Request request, Tally tally) {
    if (!loss.foundDevice()) {
      tally.stop(Verdict.FAILED, loss.describe("while it looked for the device"));
    } else if (tally.isFinished()) {
      tally.stop(Verdict.FAILED, loss.describe("after the last test"));
    } else {
      String id = tally.running().rule();
      Rule rule = Kit.rules(request.withRules(List.of(id))).getFirst();
      tally.failRunningRule(
          Text.format(
              "The JVM %s during a test of %s.\nThe rule: %s\n%s" + "Repeat it with: %s",
              loss.how(),
              rule.id(),
              rule.text(),
              loss.crashNotice(),
              new Repeat(request, setup.classPath()).command(rule)));
    }
  }

  private static Duration sooner(Deadline one, Deadline other) {
    return Comparators.min(one.remaining(), other.remaining());
  }
}
