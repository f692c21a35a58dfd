package dev.ferry.system;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceOptions;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.probe.Watch;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Platform and virtual threads use and close the same things at random (ORDER-7, LIFE-1). */
@Tag("seeded")
class StressTest {
  private static final int PLATFORM_THREADS = 6;
  private static final int VIRTUAL_THREADS = 26;

  @ParameterizedTest
  @CsvSource({"CPU, CPU", "MINIMAL, MINIMAL", "MINIMAL, CPU", "OPENCL, MINIMAL", "CUDA, CUDA"})
  void noArrayShowsAnothersBytes(Target first, Target second) throws InterruptedException {
    Run.needs(first);
    SplittableRandom random = new SplittableRandom(Run.SEED);
    int steps =
        first.backend().equals("cpu") ? Run.times(300, 1_000, 1_000) : Run.times(100, 300, 300);
    DeviceOptions pooled = DeviceOptions.defaults();
    for (DeviceOptions options : List.of(pooled, pooled.withoutPool())) {
      Watch watch = new Watch();
      IntFunction<Device> opener = place -> (place == 0 ? first : second).open(watch, options);
      try (Commons commons = new Commons(opener, random)) {
        int checks = race(commons, random, steps);
        assertTrue(checks > 0, "no thread ever read an array");
      }
      watch.assertClean();
    }
  }

  private static int race(Commons commons, SplittableRandom random, int steps)
      throws InterruptedException {
    List<FutureTask<Integer>> workers = new ArrayList<>();
    for (int i = 0; i < PLATFORM_THREADS + VIRTUAL_THREADS; i++) {
      workers.add(new FutureTask<>(new Worker(commons, random.split(), steps)));
      Thread.Builder builder =
          i < PLATFORM_THREADS ? Thread.ofPlatform().daemon() : Thread.ofVirtual();
      builder.name("worker-" + i).start(workers.getLast());
    }
    int checks = 0;
    AssertionError failure = new AssertionError("Workers failed, with seed " + Run.SEED);
    for (FutureTask<Integer> worker : workers) {
      try {
        checks += worker.get();
      } catch (ExecutionException e) {
        failure.addSuppressed(e.getCause());
      }
    }
    if (failure.getSuppressed().length > 0) {
      throw failure;
    }
    return checks;
  }
}
