package dev.ferry.tck.faults;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.rules.Check;
import dev.ferry.tck.runner.Kit;
import dev.ferry.tck.runner.Run;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The kit finds each fault, under the rule that it breaks. {@code -Dseeds=5} tries five seeds. */
class FaultsTest {
  private static final boolean THOROUGH = Request.of("toy").size() == Size.THOROUGH;

  @ParameterizedTest
  @MethodSource("dev.ferry.tck.faults.Fault#all")
  void faultFailsItsRule(Fault fault) {
    assumeTrue(THOROUGH || !fault.isDear(), "It takes seconds. Add -Dferry.tck.thorough=true.");
    for (long seed = 1; seed <= Integer.getInteger("seeds", 1); seed++) {
      assertFails(fault, fault.tuning().apply(fault.toy().request(fault.rule())).withSeed(seed));
    }
  }

  private static void assertFails(Fault fault, Request request) {
    List<String> others = new ArrayList<>();
    try (Run run = new Run(request)) {
      for (Check check : run.checks()) {
        Result result = run.test(check);
        if (result.outcome() == Outcome.FAILED && result.message().contains(fault.evidence())) {
          assertEquals(fault.rule(), result.rule().id());
          return;
        } else if (result.outcome() != Outcome.PASSED) {
          others.add(result.message());
        }
      }
    }
    fail("With seed %s the kit missed %s. It said: %s".formatted(request.seed(), fault, others));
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
