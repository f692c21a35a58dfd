package dev.ferry.benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.benchmarks.Result.Comparison;
import dev.ferry.benchmarks.Result.Status;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From the turns of a race to the figures of its lines. */
class TimingTest {
  private static List<Result> results(long bytes, Timing timing, Baseline... baselines) {
    return Result.of(
        new Race("race", "Work", Need.KERNELS, bytes, List.of(baselines), _ -> List.of()), timing);
  }

  @Test
  void bothTimesComeFromTheSameRounds() {
    // The ratios to "slow" are 3, 2 and 4, whereas the two medians are 20 and 80.
    Timing timing = new Timing(3, 10, 30, 5, 100, 200, 50, 20, 80, 10);
    List<Result> results = results(0, timing, new Baseline("slow", 2), new Baseline("fast", 0.8));
    Comparison slow = results.getFirst().comparison();
    assertEquals(10, slow.ferryNanos(), 1e-9);
    assertEquals(30, slow.baselineNanos(), 1e-9);
    assertEquals(3, slow.ratio(), 1e-9);
    assertEquals(List.of(2.5, 3.5), List.of(slow.lowerQuartile(), slow.upperQuartile()));
    assertEquals(List.of(Status.MET, Status.MISSED), results.stream().map(Result::status).toList());
  }

  @Test
  void aRoundInWhichOneSideStalledDoesNotCount() {
    Timing timing = new Timing(2, 1, 2, 900, 2, 8, 16, 1, 900, 1, 2);
    Comparison c = results(0, timing, new Baseline("twice")).getFirst().comparison();
    assertEquals(2, c.ferryNanos(), 1e-9);
    assertEquals(4, c.baselineNanos(), 1e-9);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 5, 15})
  void theTimesBearOutTheRatioAsStoredAndAsPrinted(int rounds) {
    SplittableRandom random = new SplittableRandom(rounds);
    for (int trial = 0; trial < 20; trial++) {
      double[] turns = random.doubles(2L * rounds, 0, 20).map(Math::exp).toArray();
      Result result = results(1 << 20, new Timing(2, turns), new Baseline("b")).getFirst();
      Comparison c = result.comparison();
      assertEquals(c.baselineNanos() / c.ferryNanos(), c.ratio());
      assertTrue(c.lowerQuartile() < c.ratio() * 1.000001, c::toString);
      assertTrue(c.upperQuartile() > c.ratio() * 0.999999, c::toString);
      String[] cells = Report.line(result).split(" +|x");
      double quotient = Double.parseDouble(cells[2]) / Double.parseDouble(cells[5]);
      assertEquals(1, quotient / Double.parseDouble(cells[7]), 0.006, Report.line(result));
    }
  }

  @Test
  void aTimeHasAUnitThatSuitsIt() {
    Result result = results(0, new Timing(2, 20.456, 7_654_321), new Baseline("b")).getFirst();
    assertEquals(
        "race Work 20.46 ns b 7.654 ms 374000x", Report.line(result).replaceAll(" +", " "));
  }
}
