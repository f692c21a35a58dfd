package dev.ferry.benchmarks.harness;

import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** One thing to measure. */
public sealed interface Row {
  /** Returns the name that selects it. */
  String id();

  /** Returns what is done, in a few words. */
  String work();

  /** Returns what it asks of the device and the machine. */
  Need need();

  /**
   * Ferry timed against baselines. {@code contenders} sets up Ferry's contender, then one for each
   * baseline. An operation moves {@code bytes}, which is 0 where a rate would mean nothing. If
   * there are {@code jvmOptions}, it is timed in a new JVM that has them.
   */
  record Race(
      String id,
      String work,
      Need need,
      long bytes,
      List<Baseline> baselines,
      Function<Rig, List<Contender>> contenders,
      List<String> jvmOptions)
      implements Row {
    /** A race that any JVM can time. */
    public Race(
        String id,
        String work,
        Need need,
        long bytes,
        List<Baseline> baselines,
        Function<Rig, List<Contender>> contenders) {
      this(id, work, need, bytes, baselines, contenders, List.of());
    }
  }

  /** A figure that is counted, not timed, and should not exceed {@code limit}. */
  record Gauge(
      String id, String work, Need need, String unit, double limit, ToDoubleFunction<Rig> reading)
      implements Row {}

  /** What Ferry is compared with, and the multiple of its speed that Ferry should reach. */
  record Baseline(String name, OptionalDouble target) {
    /** A baseline with a target. */
    public Baseline(String name, double target) {
      this(name, OptionalDouble.of(target));
    }

    /** A baseline that is shown for interest. */
    public Baseline(String name) {
      this(name, OptionalDouble.empty());
    }
  }
}
