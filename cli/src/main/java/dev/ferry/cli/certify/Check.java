package dev.ferry.cli.certify;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** What is done on each device, in order of importance, and its claim on the time. */
enum Check {
  SELFTEST(1),
  TCK(6),
  BENCH(6);

  private final int weight;

  Check(int weight) {
    this.weight = weight;
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * Returns the time limit of the first of {@code checks}. Most steps end early and leave their
   * time to the later ones, so one may take half as much again as its share; a hang never takes
   * all.
   */
  static Duration limitOfFirst(List<Check> checks, Duration remaining) {
    int own = 3 * checks.getFirst().weight;
    int others = 2 * checks.stream().skip(1).mapToInt(check -> check.weight).sum();
    return remaining.multipliedBy(own).dividedBy(own + others);
  }
}
