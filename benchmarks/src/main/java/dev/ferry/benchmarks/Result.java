package dev.ferry.benchmarks;

import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Gauge;
import dev.ferry.benchmarks.harness.Row.Race;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One line of the report. What does not apply is null, and is left out of the JSON. */
record Result(
    String row,
    String work,
    Status status,
    @Nullable String reason,
    @Nullable Comparison comparison,
    @Nullable Reading reading) {

  /** How a line ended. */
  enum Status {
    /** It reached its target. */
    MET,
    /** It fell short of its target. */
    MISSED,
    /** It has no target. */
    MEASURED,
    /** Its data arrived, and nothing was timed. */
    CHECKED,
    /** It does not apply here. */
    SKIPPED,
    /** Wrong data arrived, or something threw. */
    FAILED
  }

  /** Times are for one operation, and the ratio is the baseline's time over Ferry's. */
  record Comparison(
      String baseline,
      long bytes,
      double ferryNanos,
      double baselineNanos,
      double ratio,
      double lowerQuartile,
      double upperQuartile,
      @Nullable Double target) {}

  /** A counted figure. */
  record Reading(double value, double limit, String unit) {}

  static Result untimed(Row row, Status status, @Nullable String reason) {
    return new Result(row.id(), row.work(), status, reason, null, null);
  }

  static Result of(Gauge gauge, double value) {
    Status status = value <= gauge.limit() ? Status.MET : Status.MISSED;
    Reading reading = new Reading(value, gauge.limit(), gauge.unit());
    return new Result(gauge.id(), gauge.work(), status, null, null, reading);
  }

  /** Returns a line for each baseline. */
  static List<Result> of(Race race, Timing timing) {
    List<Result> results = new ArrayList<>();
    for (Baseline baseline : race.baselines()) {
      int contender = results.size() + 1;
      double ferryNanos = timing.nanos(0, contender);
      double baselineNanos = timing.nanos(contender, contender);
      double ratio = baselineNanos / ferryNanos;
      Double target = baseline.target().isPresent() ? baseline.target().getAsDouble() : null;
      Comparison comparison =
          new Comparison(
              baseline.name(),
              race.bytes(),
              ferryNanos,
              baselineNanos,
              ratio,
              timing.quartile(contender, 1),
              timing.quartile(contender, 3),
              target);
      Status status =
          target == null ? Status.MEASURED : ratio >= target ? Status.MET : Status.MISSED;
      results.add(new Result(race.id(), race.work(), status, null, comparison, null));
    }
    return results;
  }
}
