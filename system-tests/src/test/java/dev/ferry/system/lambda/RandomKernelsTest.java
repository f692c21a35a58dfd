package dev.ferry.system.lambda;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.system.Run;
import dev.ferry.system.lambda.RandomKernel.Style;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.lambda.Trial;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Random kernels give on each backend what the plain loop gives (LAMBDA-1, LAMBDA-3). */
@Tag("seeded")
class RandomKernelsTest {
  private static final int KERNELS = Integer.getInteger("kernels", Run.times(24, 90, 150));

  /** Few random kernels can run in vectors, so it takes this many to meet some. */
  private static final int KERNELS_IN_VECTORS = Math.max(KERNELS, 90);

  /** A driver takes about a second for each. */
  private static final int KERNELS_ON_DRIVERS = Integer.getInteger("kernels", Run.times(2, 9, 6));

  private static @TempDir Path folder;

  @BeforeAll
  static void writeKernels() throws IOException {
    RandomGenerator seeds = new SplittableRandom(Run.SEED);
    Map<String, String> sources = new HashMap<>();
    for (int k = 0; k < KERNELS_IN_VECTORS; k++) {
      Style style = k % 3 == 1 ? Style.STRAIGHT : Style.TANGLED;
      sources.put("Kernel" + k, RandomKernel.source("Kernel" + k, seeds.nextLong(), style, ""));
    }
    Javac.compile(folder, sources);
  }

  @ParameterizedTest
  @EnumSource(names = {"CPU", "OPENCL", "CUDA"})
  void backendAgreesWithThePlainLoop(Target target) throws Exception {
    try (Device device = Devices.open(target)) {
      compare(device, folder, target == Target.CPU ? KERNELS : KERNELS_ON_DRIVERS, Run.SEED);
    }
  }

  @Test
  void cpuWithVectorsAgreesWithThePlainLoop() throws Exception {
    assertEquals(
        KERNELS_IN_VECTORS + " kernels agree",
        Jvm.fresh()
            .in(folder)
            .options("--add-modules", "jdk.incubator.vector", "-Xlog:class+load:file=loaded.txt")
            .run(OnCpu.class, folder.toString(), "" + KERNELS_IN_VECTORS, "" + Run.SEED)
            .lines()
            .getLast());
    assertTrue(
        Files.readString(folder.resolve("loaded.txt"))
            .contains("jdk.incubator.vector.VectorOperators "),
        "No kernel used vectors");
  }

  private static void compare(Device device, Path classes, int kernels, long seed)
      throws IOException, ReflectiveOperationException {
    try (URLClassLoader loader = Javac.loader(classes)) {
      for (int k = 0; k < kernels; k++) {
        try {
          Trial.compare(device, seed, Javac.steps(loader, "Kernel" + k));
        } catch (RuntimeException | Error e) {
          String source = Files.readString(classes.resolve("Kernel" + k + ".java"));
          throw new AssertionError("Seed %s: %s\n%s".formatted(seed, e, source), e);
        }
      }
    }
  }

  /** The comparison in a JVM of its own. */
  static final class OnCpu {
    private OnCpu() {}

    static void main(String[] arguments) throws Exception {
      int kernels = Integer.parseInt(arguments[1]);
      try (Device device = Ferry.open("cpu")) {
        compare(device, Path.of(arguments[0]), kernels, Long.parseLong(arguments[2]));
      }
      System.out.println(kernels + " kernels agree");
    }
  }
}
