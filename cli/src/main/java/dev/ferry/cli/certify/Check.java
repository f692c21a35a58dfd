package dev.ferry.cli.certify;

import static com.google.common.collect.Comparators.min;

import java.time.Duration;
import java.util.Locale;

/** What is done on a device, and the part of the total time after which it is stopped. */
enum Check {
  DEVICES(8),
  SELFTEST(12),
  TCK(2),
  BLAS(6),
  BENCH(2),
  BANDWIDTH(12),
  THOROUGH(3);

  private final int divisor;

  Check(int divisor) {
    this.divisor = divisor;
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  Duration limit(Duration total, Duration remaining) {
    return min(remaining, total.dividedBy(divisor));
  }
}
