package dev.ferry.cli.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.cli.report.TestResult;
import dev.ferry.cli.report.Verdict;
import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Request;
import java.util.List;
import org.junit.jupiter.api.Test;

class TallyTest {
  private static final String PASSED =
      new Message.Tested(new TestResult("ARRAY-1", "a{b}", Outcome.PASSED, "", 0), null).encode();

  @Test
  void aDriversUnfinishedLineDoesNotHideAResult() {
    assertEquals(Verdict.PARTIAL, verdictAfter("driver says {" + PASSED));
  }

  @Test
  void aResultThatIsCutShortIsNoPass() {
    assertEquals(Verdict.FAILED, verdictAfter(PASSED, PASSED.substring(0, PASSED.length() - 9)));
  }

  private static Verdict verdictAfter(String... lines) {
    Tally tally = new Tally(Request.of("toy").withRules(List.of("ARRAY-1")));
    for (String line : lines) {
      tally.accept(Message.decode(line).orElseThrow());
    }
    return tally.finish().verdict();
  }
}
