package dev.ferry.cli.certify;

import static com.google.common.collect.Comparators.max;
import static com.google.common.collect.Comparators.min;

import java.time.Duration;
import java.util.Locale;

/** What is done on a device, and the part of the total time after which it is stopped. */
enum Check {
  DEVICES(8),
  SELFTEST(12),
  TCK(4),
  BENCH(3),
  BANDWIDTH(12),
  THOROUGH(4);

  private final int divisor;

  Check(int divisor) {
    this.divisor = divisor;
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * Returns the time limit: this check's part of the total, or an equal share of what remains if
   * that is more. Steps that finish are worth more than many that are cut short, so the limit does
   * not shrink with the number of devices.
   */
  Duration limit(Duration total, Duration remaining, int stepsLeft) {
    Duration part = total.dividedBy(divisor);
    return min(remaining, max(part, remaining.dividedBy(stepsLeft)));
  }
}
