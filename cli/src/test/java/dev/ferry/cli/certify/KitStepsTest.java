package dev.ferry.cli.certify;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.cli.report.BackendRun;
import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.report.Verdict;
import dev.ferry.tck.report.Outcome;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class KitStepsTest {
  @Test
  void largeTestIsLeftOutUntilTheThoroughRunJudgesIt() {
    assertEquals(
        List.of("cuda:0: TCK tests not run: tck.html says why, under ARRAY-1"), leftOutAfter(null));
    assertEquals(
        List.of("cuda:0: TCK tests not run: thorough/tck.html says why, under ARRAY-1"),
        leftOutAfter(run(Outcome.NOT_RUN)));
    assertEquals(
        List.of(
            "cuda:0: thorough TCK tests not applicable: thorough/tck.html says why, under ARRAY-1"),
        leftOutAfter(run(Outcome.NOT_APPLICABLE)));
    assertEquals(List.of(), leftOutAfter(run(Outcome.PASSED)));
  }

  private static List<String> leftOutAfter(@Nullable BackendRun thorough) {
    return KitSteps.omissions(run(Outcome.NOT_RUN), thorough).stream().map(Omission::row).toList();
  }

  private static BackendRun run(Outcome outcome) {
    List<TestResult> results = List.of(new TestResult("ARRAY-1", "large", outcome, "", 0));
    return new BackendRun("cuda:0", Verdict.CONFORMANT, null, null, null, results);
  }
}
