package dev.ferry.tck.runner;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.graph.Traverser;
import dev.ferry.BackendUnavailableException;
import dev.ferry.DeviceException;
import dev.ferry.DeviceInfo;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.rig.Candidate;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import dev.ferry.tck.rules.Check;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One device's way through the tests, one at a time. */
public final class Run implements AutoCloseable {
  /** A driver that hangs in one test mostly hangs in all, and each costs a whole time limit. */
  private static final int MAX_HANGS = 3;

  private final Request request;
  private final Duration timeLimit;
  private final List<Check> checks;
  private @Nullable Candidate candidate;
  private @Nullable String unavailableReason;
  private @Nullable String digest;
  private int hangs;
  private boolean deviceFailed;

  /** Looks for the device, and throws as {@link Kit#run} does. */
  public Run(Request request) {
    this.request = request;
    timeLimit = request.timeLimit().multipliedBy(request.size() == Size.THOROUGH ? 10 : 1);
    checks = Kit.checks(request);
    try {
      candidate = TimeLimit.call("selection", timeLimit, () -> Candidate.find(request.selector()));
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfInstanceOf(cause, IllegalArgumentException.class);
      unavailableReason =
          cause instanceof BackendUnavailableException ? cause.getMessage() : cause.toString();
    } catch (TimeLimit.Hang e) {
      unavailableReason =
          "Listing the devices of '" + request.selector() + "' failed. " + e.getMessage();
    }
  }

  /** Returns the tests that were asked for. */
  public List<Check> checks() {
    return checks;
  }

  /** Returns why there is no device, if there is none. */
  public Optional<String> unavailableReason() {
    return Optional.ofNullable(unavailableReason);
  }

  Optional<DeviceInfo> device() {
    return Optional.ofNullable(candidate).map(Candidate::info);
  }

  /** Returns the digest, once the test that makes it has passed. */
  public Optional<String> digest() {
    return Optional.ofNullable(digest);
  }

  /** Returns whether a test has hung or met a device's failure, which may outlast its driver. */
  public boolean deviceFailed() {
    return deviceFailed || hangs > 0;
  }

  /** Runs one test. Whatever the backend does becomes a result. */
  public Result test(Check check) {
    long start = System.nanoTime();
    BiFunction<Outcome, String, Result> result =
        (outcome, message) ->
            new Result(
                Kit.ruleOf(check),
                check.name(),
                outcome,
                message,
                Duration.ofNanos(System.nanoTime() - start));
    Candidate tested = candidate;
    if (tested == null) {
      return result.apply(Outcome.NOT_RUN, requireNonNull(unavailableReason));
    } else if (check.isThorough() && request.size() != Size.THOROUGH) {
      return result.apply(
          Outcome.NOT_RUN,
          "It needs gigabytes or runs long. Add --thorough, or -Dferry.tck.thorough=true.");
    } else if (hangs == MAX_HANGS) {
      return result.apply(Outcome.NOT_RUN, "The run ended after " + hangs + " tests hung.");
    }
    Rig rig = new Rig(tested, request.seed(), request.size());
    Throwable failure;
    try {
      TimeLimit.call(check.toString(), timeLimit, () -> perform(check, rig))
          .ifPresent(found -> digest = found);
      return result.apply(Outcome.PASSED, "");
    } catch (ExecutionException e) {
      failure = requireNonNull(e.getCause());
      if (failure instanceof Skip skip && skip.getSuppressed().length == 0) {
        return result.apply(skip.outcome(), requireNonNull(skip.getMessage()));
      }
      deviceFailed |= showsDeviceFailure(failure);
      failure = failure instanceof Skip ? failure.getSuppressed()[0] : failure;
      close();
    } catch (TimeLimit.Hang e) {
      failure = rig.awaited().map(e::whileAwaiting).orElse(e);
      hangs++;
    }
    // The driver may be damaged, and must not fail the next rule for this one's fault.
    candidate = tested.afresh();
    return result.apply(Outcome.FAILED, Lesson.of(request, check, failure));
  }

  private static boolean showsDeviceFailure(Throwable failure) {
    Iterable<Throwable> all =
        Traverser.<Throwable>forGraph(
                thrown ->
                    Iterables.concat(
                        Throwables.getCausalChain(thrown), List.of(thrown.getSuppressed())))
            .breadthFirst(failure);
    return Iterables.any(all, DeviceException.class::isInstance);
  }

  private static Optional<String> perform(Check check, Rig rig) throws Exception {
    try (rig) {
      return check.run(rig);
    }
  }

  /** Closes the driver that the tests shared. */
  @Override
  public void close() {
    Candidate tested = candidate;
    if (tested == null) {
      return;
    }
    try {
      TimeLimit.call("close", timeLimit, Executors.callable(tested::close, true));
    } catch (ExecutionException | TimeLimit.Hang e) {
      deviceFailed |= e instanceof TimeLimit.Hang || showsDeviceFailure(e);
      // LIFE-5 has tests that judge closing; here the results matter more.
      System.getLogger("dev.ferry.tck")
          .log(System.Logger.Level.WARNING, "The driver of " + tested.info() + " did not close", e);
    }
  }
}
