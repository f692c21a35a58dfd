package dev.ferry.tck;

import static org.junit.jupiter.api.Assertions.fail;

import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.rules.Check;
import dev.ferry.tck.runner.Required;
import dev.ferry.tck.runner.Run;
import java.util.Optional;
import java.util.function.Predicate;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.opentest4j.TestAbortedException;

/**
 * Tests a backend against every rule of Ferry's specification. One subclass is all it takes:
 *
 * {@snippet :
 * class HipTckTest extends BackendTck {
 *   @Override
 *   protected String selector() {
 *     return "hip";
 *   }
 * }
 * }
 *
 * <p>These system properties shape a run:
 *
 * <ul>
 *   <li>{@code ferry.tck.rule}: a comma list of rules, groups or tests, as in {@code COPY-3,order}.
 *   <li>{@code ferry.tck.seed}: the seed of all random data and programs, 1 by default.
 *   <li>{@code ferry.tck.thorough}: adds the tests tagged {@code thorough}, which need gigabytes or
 *       run long.
 *   <li>{@code ferry.tck.reduced}: less data and fewer repeats, for simulators.
 *   <li>{@code ferry.tck.timeLimit}: the seconds after which a test counts as hung.
 *   <li>{@code ferry.tck.require}: a comma list of backends whose absence is a failure, not a skip.
 * </ul>
 */
public abstract class BackendTck {
  /** For subclasses. */
  protected BackendTck() {}

  /** Returns what {@code Ferry.open} would be given, such as "hip" or "hip:1". */
  protected abstract String selector();

  @TestFactory
  final java.util.stream.Stream<DynamicTest> rules() {
    return tests(check -> !check.isThorough());
  }

  @TestFactory
  @Tag("thorough")
  final java.util.stream.Stream<DynamicTest> thoroughRules() {
    return tests(Check::isThorough);
  }

  private java.util.stream.Stream<DynamicTest> tests(Predicate<Check> wanted) {
    Request request = Request.of(selector());
    Run run = new Run(request);
    Optional<String> absence = run.unavailableReason();
    if (absence.isPresent()) {
      return java.util.stream.Stream.of(
          DynamicTest.dynamicTest(
              selector() + " is present", () -> Required.failOrSkip(selector(), absence.get())));
    }
    return run.checks().stream()
        .filter(wanted)
        .map(
            check ->
                DynamicTest.dynamicTest(check.toString(), () -> report(request, run.test(check))))
        .onClose(run::close);
  }

  private static void report(Request request, Result result) {
    if (result.outcome() == Outcome.FAILED) {
      fail(
          "%s\nOr add to this build: -Dferry.tck.rule=%s -Dferry.tck.seed=%s"
              .formatted(result.message(), result.rule().id(), request.seed()));
    } else if (result.outcome() != Outcome.PASSED) {
      throw new TestAbortedException(
          "%s %s: %s".formatted(result.rule().id(), result.test(), result.message()));
    }
  }
}
