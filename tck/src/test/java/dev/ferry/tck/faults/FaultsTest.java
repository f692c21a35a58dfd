package dev.ferry.tck.faults;

import static dev.ferry.tck.rig.Expectations.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.runner.Kit;
import dev.ferry.tck.runner.Run;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The kit finds each fault, under the rule that it breaks. */
class FaultsTest {
  @ParameterizedTest
  @MethodSource("dev.ferry.tck.faults.Fault#all")
  void faultFailsItsRule(Fault fault) {
    try (Run run = new Run(fault.tuning().apply(fault.toy().request(fault.rule())))) {
      Result failure =
          run.checks().stream()
              .map(run::test)
              .filter(result -> result.outcome() == Outcome.FAILED)
              .findFirst()
              .orElseThrow(() -> new AssertionError("The kit missed " + fault));
      assertEquals(fault.rule(), failure.rule().id());
      assertMentions(failure.message(), fault.evidence());
    }
  }

  @Test
  void everyRuleThatADriverCanBreakHasAFault() {
    assertEquals(
        Kit.rules().stream()
            .filter(rule -> rule.subject() == Rule.Subject.DRIVER)
            .map(Rule::id)
            .sorted()
            .toList(),
        Fault.all().stream().map(Fault::rule).distinct().sorted().toList());
  }
}
