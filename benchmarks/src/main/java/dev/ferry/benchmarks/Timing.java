package dev.ferry.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import dev.ferry.benchmarks.harness.Row.Race;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** The nanoseconds that an operation took, for each contender of a race in each round. */
final class Timing {
  private final double[][] nanos;

  /** {@code turns} lists the contenders of the first round, then those of the second, and so on. */
  Timing(int contenders, double... turns) {
    nanos = new double[contenders][turns.length / contenders];
    for (int turn = 0; turn < turns.length; turn++) {
      nanos[turn % contenders][turn / contenders] = turns[turn];
    }
  }

  /** Runs {@code race} under JMH, in {@code forks} new JVMs: one, or none. */
  static Timing of(Race race, String selector, Schedule schedule, int forks) {
    int contenders = race.baselines().size() + 1;
    Options options =
        new OptionsBuilder()
            .include(Turns.class.getName())
            .param("selector", selector)
            .param("row", race.id())
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .forks(forks)
            .jvmArgsAppend(race.jvmOptions().toArray(String[]::new))
            .warmupIterations(schedule.warmUpRounds() * contenders)
            .warmupTime(TimeValue.milliseconds(schedule.warmUpMillis()))
            .measurementIterations(schedule.rounds() * contenders)
            .measurementTime(TimeValue.milliseconds(schedule.turnMillis()))
            .syncIterations(false)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    // JMH's lock file is one for all users, and several devices may be measured at once.
    System.setProperty("jmh.ignoreLock", "true");
    try {
      Collection<IterationResult> turns =
          new Runner(options).runSingle().getAggregatedResult().getIterationResults();
      return new Timing(
          contenders,
          turns.stream()
              .mapToDouble(
                  turn -> requireNonNull(turn.getSecondaryResults().get("operations")).getScore())
              .toArray());
    } catch (RunnerException e) {
      Throwable[] thrown = e.getCause() == null ? e.getSuppressed() : e.getCause().getSuppressed();
      if (thrown.length > 0 && thrown[0] instanceof RuntimeException cause) {
        throw cause;
      }
      throw new IllegalStateException(
          thrown.length > 0 ? thrown[0].toString() : "The JVM that ran it ended early", e);
    }
  }

  /**
   * Returns the time of {@code contender} in the rounds that are typical of Ferry, contender 0,
   * against {@code baseline}: the middle half, when they are sorted by that ratio. It is their
   * geometric mean, so the quotient of two such times is also the mean of the rounds' own ratios.
   */
  double nanos(int contender, int baseline) {
    double[] ratios = ratios(baseline);
    int outliers = (ratios.length + 1) / 4;
    return Math.exp(
        IntStream.range(0, ratios.length)
            .boxed()
            .sorted(Comparator.comparingDouble(round -> ratios[round]))
            .skip(outliers)
            .limit(ratios.length - 2L * outliers)
            .collect(Collectors.averagingDouble(round -> Math.log(nanos[contender][round]))));
  }

  /** Returns quartile 1 or 3, over the rounds, of Ferry's speed as a multiple of a baseline's. */
  double quartile(int baseline, int index) {
    return Quantiles.quartiles().index(index).compute(ratios(baseline));
  }

  private double[] ratios(int baseline) {
    double[] ratios = new double[nanos[0].length];
    Arrays.setAll(ratios, round -> nanos[baseline][round] / nanos[0][round]);
    return ratios;
  }
}
