package dev.ferry.benchmarks;

import dev.ferry.DeviceInfo;
import dev.ferry.benchmarks.harness.Effort;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.rows.GrowthRows;
import dev.ferry.benchmarks.rows.SolverRows;

/** The rounds of one race, and the least time for which each turn repeats its contender's work. */
record Schedule(int warmUpRounds, int warmUpMillis, int rounds, int turnMillis) {
  /** One operation on this much data outlasts any turn, and is its own warm-up. */
  private static final long LONG_BYTES = 1L << 30;

  static Schedule of(Race race, DeviceInfo device, Effort effort) {
    int millis = effort.turnMillis();
    if (race.id().equals(GrowthRows.LONGEST)) {
      return new Schedule(effort.warmUpRounds() / 3, millis, effort.rounds() / 3, millis);
    }
    if (effort == Effort.QUICK && race.bytes() >= LONG_BYTES) {
      return new Schedule(1, millis, 3, millis);
    }
    if (effort == Effort.FULL && race.id().startsWith(SolverRows.NAME)) {
      // The JIT has a whole program to compile, and no core to itself.
      return new Schedule(3 * effort.warmUpRounds(), millis, effort.rounds(), millis);
    }
    // On a CPU, a turn must outlast the spinning of the last contender's threads.
    boolean brief = effort == Effort.QUICK && device.kind() == DeviceInfo.Kind.GPU;
    return new Schedule(
        effort.warmUpRounds(), millis, effort.rounds(), brief ? millis / 2 : millis);
  }
}
