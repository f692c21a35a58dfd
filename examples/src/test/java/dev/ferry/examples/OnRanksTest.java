package dev.ferry.examples;

import static dev.ferry.Capability.FLOAT64_KERNELS;
import static dev.ferry.Capability.KERNELS;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.mpi.Mpi;
import dev.ferry.tck.fork.Transcript;
import dev.ferry.tck.runner.Required;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The solver and the heat demo under real launchers, against plain Java. */
@Timeout(600)
class OnRanksTest {
  private static final int NOT_INSTALLED = 69;

  @TempDir Path folder;

  /** Runs both examples, small, on each backend that it is given. Starting a JVM is what costs. */
  static final class Both {
    private Both() {}

    public static void main(String[] backends) throws IOException {
      Mpi.run(
          world -> {
            for (String backend : backends) {
              try (Device device = Ferry.open(backend + ":0")) {
                Poisson.run(world, device, PoissonTest.SMALL)
                    .ifPresent(r -> print(backend, r.iterations() + " " + r.digest()));
                int size = HeatDiffusionTest.SIZE;
                HeatDiffusion.run(world, device, size, HeatDiffusionTest.STEPS, Path.of(backend))
                    .ifPresent(r -> print(backend, r.digest()));
              }
            }
          });
    }

    private static void print(String backend, String result) {
      System.out.print(backend + " " + result + "\n");
    }
  }

  @Test
  void threeRanksGiveTheBitsOfPlainJava() throws Exception {
    assertBitsOfPlainJava("openmpi", 3, List.of("cpu"));
  }

  /** Each number of ranks and each library meet every backend. */
  @ParameterizedTest
  @CsvSource({"mpich, 1", "standard, 2", "mpich, 3", "openmpi, 4"})
  void soDoesEveryBackendOnEveryLibrary(String library, int ranks) throws Exception {
    assumeThorough();
    Backends.NAMES.forEach(backend -> Backends.first(backend, KERNELS, FLOAT64_KERNELS));
    assertBitsOfPlainJava(library, ranks, Backends.NAMES);
  }

  @Test
  void theCommandInTheReadmePrintsTheCountAndDigestOfOneRank() throws Exception {
    assumeThorough();
    String output = launch("openmpi", 4, "-XX:TieredStopAtLevel=4", Poisson.class);
    assertPrinted(
        output,
        "Ranks       4",
        "Iterations  " + PoissonTest.FULL.iterations(),
        "Digest      " + PoissonTest.FULL.digest());
  }

  private void assertBitsOfPlainJava(String library, int ranks, List<String> backends)
      throws Exception {
    String output = launch(library, ranks, "-ea", Both.class, backends.toArray(String[]::new));
    PoissonTest.Solution solution = PoissonTest.inJava(PoissonTest.SMALL);
    for (String backend : backends) {
      assertPrinted(
          output,
          backend + " " + solution.iterations() + " " + solution.digest(),
          backend + " " + HeatDiffusionTest.DIGEST);
    }
  }

  private String launch(String library, int ranks, String option, Class<?> main, String... words)
      throws Exception {
    String script = Path.of("../scripts/with-mpi").toAbsolutePath().toString();
    Transcript job =
        Backends.jvm(folder, "cpu")
            .options(option, "-Dferry.mpi.timeout=3min")
            .under(script, library, Integer.toString(ranks))
            .run(main, words);
    if (job.status() == NOT_INSTALLED) {
      Required.failOrSkip("mpi", job.output().strip());
    }
    return job.success();
  }

  private static void assertPrinted(String output, String... lines) {
    assertTrue(output.lines().toList().containsAll(List.of(lines)), output);
  }

  private static void assumeThorough() {
    assumeTrue(Boolean.getBoolean("ferry.tck.thorough"), "needs -Dferry.tck.thorough=true");
  }
}
