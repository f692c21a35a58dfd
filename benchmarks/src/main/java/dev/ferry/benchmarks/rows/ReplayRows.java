package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.INT32;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.DeviceArray;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** A recording, against the calls that it stands for. */
final class ReplayRows {
  private static final String BASELINE = "the same calls";
  private static final int LAMBDAS = 50;
  private static final int ITEMS = 256;

  private ReplayRows() {}

  static List<Row> on(String backend) {
    Need idle = Need.that(Need::isIdle, "needs the idle CUDA stand-in");
    Baseline baseline =
        switch (backend) {
          case "cpu" -> new Baseline(BASELINE, 3);
          case "opencl" -> new Baseline(BASELINE, 1.2);
          default -> new Baseline(BASELINE);
        };
    return List.of(
        race("replay", "Replay 50 tiny lambdas", Need.REAL_DRIVER, baseline),
        race(
            "replay-cost",
            "Replay 50 tiny lambdas, idle driver",
            idle,
            new Baseline(BASELINE, 10)));
  }

  private static Row race(String id, String work, Need need, Baseline baseline) {
    return new Race(id, work, need.and(Need.KERNELS), 0, List.of(baseline), ReplayRows::contenders);
  }

  private static List<Contender> contenders(Rig rig) {
    DeviceArray<Integer> replayed = rig.zeros(INT32, ITEMS);
    DeviceArray<Integer> called = rig.zeros(INT32, ITEMS);
    Recording recording = rig.own(rig.device().record(stream -> step(stream, replayed)));
    return List.of(
        steps(rig, replayed, stream -> stream.replay(recording)),
        steps(rig, called, stream -> step(stream, called)));
  }

  /** Each lambda's result depends on all before it, so none can be lost or moved unseen. */
  private static void step(Stream stream, DeviceArray<Integer> y) {
    for (int k = 0; k < LAMBDAS; k++) {
      int a = k;
      stream.forEach(ITEMS, i -> y.set(i, next(y.get(i), a)));
    }
  }

  private static int next(int value, int a) {
    return 5 * value + a;
  }

  private static Contender steps(Rig rig, DeviceArray<Integer> y, Consumer<Stream> step) {
    Stream stream = rig.stream();
    int steps = rig.size(40, 2);
    long[] done = new long[1];
    Runnable work =
        () -> {
          for (int k = 0; k < steps; k++) {
            step.accept(stream);
          }
          stream.synchronize();
          done[0] += steps;
        };
    // The idle driver runs no kernel. The row "replay" checks this code's data on the others.
    boolean isIdle = Need.isIdle(rig.device().info());
    return new Contender(steps, work, isIdle ? () -> {} : () -> rig.expect(expected(done[0]), y));
  }

  private static byte[] expected(long steps) {
    int value = 0;
    for (long k = 0; k < steps * LAMBDAS; k++) {
      value = next(value, (int) (k % LAMBDAS));
    }
    int[] all = new int[ITEMS];
    Arrays.fill(all, value);
    return MemorySegment.ofArray(all).toArray(JAVA_BYTE);
  }
}
