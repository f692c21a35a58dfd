package dev.ferry.tck.toy;

import static dev.ferry.tck.rig.Rig.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.rules.Check;
import dev.ferry.tck.runner.Run;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The only test of {@code scripts/judge-kit mutants}: the kit, on toys that PIT has changed. */
@EnabledIfSystemProperty(
    named = "mutants",
    matches = "true",
    disabledReason = "LegalDriversTest covers it")
class MutantTest {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(20);

  /** These try much in little time, so they go first. */
  private static final Set<String> QUICK =
      Set.of(
          "commandsThatResembleEachOtherAllTakeEffect",
          "everyQueueReadsOneClock",
          "deviceRunsOutAtAllocateAndRecovers",
          "scalarsAndArraysOfEveryNarrowType",
          "kernelWithACBodyAloneRuns",
          "actionRunsAtOnceOnABusyQueue");

  @Test
  void toyWithEveryOptionalMethodIsConformant() {
    assertConformant(
        Toy.FULL
            .withMemory(64 * MIB, 64 * MIB)
            .request("ARRAY", "COPY", "FILL", "ORDER", "LIFE", "MEM", "KERNEL", "NATIVE", "ERROR"));
  }

  @Test
  void itAlsoTakesOthersMemory() {
    assertConformant(Toy.FULL.request("ADOPT", "PIN", "LOAN", "COPY-5"));
  }

  @Test
  void soIsOneThatRunsOnTheHost() {
    assertConformant(Toy.HOST.request("NATIVE", "ERROR"));
  }

  /** A reduced run does not watch the size of the process. */
  @Test
  void andItLeaksNoHostMemory() {
    assertConformant(Toy.FULL.request("freedMemoryComesBack").withSize(Size.DEFAULT));
  }

  /** Ends at the first failure. */
  private static void assertConformant(Request request) {
    try (Run run = new Run(request.withTimeLimit(TIME_LIMIT))) {
      assertEquals(Optional.empty(), run.unavailableReason());
      List<Check> checks = new ArrayList<>(run.checks());
      checks.sort(Comparator.comparing(check -> !QUICK.contains(check.methodName())));
      for (Check check : checks) {
        Result result = run.test(check);
        assertFalse(
            result.outcome() == Outcome.FAILED && !ToyDriver.lacksACompilerFor(result),
            result::message);
      }
    }
  }
}
