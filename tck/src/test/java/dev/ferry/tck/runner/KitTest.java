package dev.ferry.tck.runner;

import static dev.ferry.tck.rig.Expectations.assertMentions;
import static dev.ferry.tck.rig.Expectations.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Capability;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Report;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.toy.Toy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which tests run, and the verdict on what did not. */
class KitTest {
  private static Report run(Request request) {
    return Kit.run(request, _ -> {});
  }

  private static List<Outcome> outcomes(Report report) {
    return report.results().stream().map(Result::outcome).distinct().toList();
  }

  @Test
  void absentBackendPassesNothing() {
    Report report =
        run(
            Toy.MINIMAL
                .withListing(
                    _ -> {
                      throw new BackendUnavailableException("there is no driver");
                    })
                .request());

    assertEquals(List.of(Outcome.NOT_RUN), outcomes(report));
    assertMentions(report.unavailableReason().orElseThrow(), "there is no driver");
  }

  @Test
  void backendThatMisnumbersItsDevicesPassesNothing() {
    Report report = run(Toy.MINIMAL.withListing(List::reversed).request());

    assertEquals(List.of(Outcome.NOT_RUN), outcomes(report));
    assertMentions(report.unavailableReason().orElseThrow(), "toy:0 calls itself toy:1");
  }

  @Test
  void backendThatCannotOpenFails() {
    Report report =
        run(
            Toy.MINIMAL
                .withDrivers(
                    _ -> {
                      throw new BackendUnavailableException("the device is busy");
                    })
                .request("COPY-5"));

    assertEquals(List.of(Outcome.FAILED), outcomes(report));
    assertMentions(report.results().getFirst().message(), "the device is busy");
  }

  @Test
  void testThatNeedsAnAbsentCapabilityNamesIt() {
    Report report = run(Toy.MINIMAL.request("KERNEL-4"));

    assertEquals(List.of(Outcome.NOT_APPLICABLE), outcomes(report));
    report.results().forEach(result -> assertTrue(result.message().startsWith("KERNELS: ")));
  }

  @Test
  void eachAbsentCapabilityIsTestedForItsRefusal() {
    Report report = run(Toy.MINIMAL.request("capabilityWorksOrIsCleanlyRefused"));

    assertEquals(Capability.values().length, report.results().size());
    assertEquals(List.of(Outcome.PASSED), outcomes(report));
  }

  @Test
  void thoroughTestIsReportedAsNotRun() {
    Report report = run(Toy.MINIMAL.request("fillAboveTwoGibibytes"));

    assertEquals(List.of(Outcome.NOT_RUN), outcomes(report));
    assertMentions(report.results().getFirst().message(), "--thorough");
  }

  @ParameterizedTest
  @ValueSource(strings = {"COPY-3", "copy-3", " Copy 3 ", "copy3", "copy_3"})
  void ruleIsFoundInAnySpelling(String spelling) {
    assertEquals(
        List.of("COPY-3"),
        Kit.rules(Toy.MINIMAL.request(spelling)).stream().map(Rule::id).toList());
  }

  @Test
  void unknownRuleIsRefused() {
    refuses(
        IllegalArgumentException.class,
        () -> run(Toy.MINIMAL.request("COPY-33")),
        "COPY-33",
        "ORDER");
  }
}
