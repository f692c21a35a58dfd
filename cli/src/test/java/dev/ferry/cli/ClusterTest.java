package dev.ferry.cli;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.examples.HeatDiffusion;
import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.runner.Required;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands that run as the ranks of an MPI job. */
@Timeout(300)
class ClusterTest {
  private static final int NOT_INSTALLED = 69;

  @TempDir Path folder;

  @Test
  void withNoLauncherTheRingHasOneRank() {
    Run.of("selftest", "--cluster", "--elements", "1001")
        .exits(0)
        .prints("library none")
        .prints("every byte came from rank 0")
        .prints("result PASSED");
    Run.of("selftest", "--cluster", "--file", "-").exits(2).complains("not both");
  }

  @Test
  void aRankWithoutItsDeviceIsListedAndFailsTheCheck() {
    Run.of("-Dferry.backend=cpu:7", "selftest", "--cluster", "--elements", "5")
        .exits(1)
        .prints("NO DEVICE")
        .prints("result FAILED");
  }

  @Test
  void aMissingLibraryGetsOneLine() {
    Run.of("-Dferry.mpi.library=/no/libmpi.so", "selftest", "--cluster")
        .exits(2)
        .complains("/no/libmpi.so");
  }

  @Test
  void eachRankIsListedWithItsDevice() throws Exception {
    launch("mpich", "selftest", "--cluster")
        .prints("library MPICH")
        .prints("cpu:0")
        .prints("cpu:1")
        .prints("every byte came from rank 0")
        .prints("every byte came from rank 1")
        .prints("result PASSED");
  }

  @Test
  void theDemoSplitsItsPlateAmongTheRanks() throws Exception {
    Run job = launch("openmpi", "demo", "--size", "41", "--steps", "30").prints("Ranks 2");
    try (Device device = Ferry.open("cpu")) {
      job.prints(HeatDiffusion.run(List.of(device), 41, 30, folder).digest());
    }
  }

  private Run launch(String library, String... arguments) throws Exception {
    assumeTrue(Boolean.getBoolean("ferry.tck.thorough"), "needs -Dferry.tck.thorough=true");
    Run job =
        Run.process(
            Jvm.fresh()
                .in(folder)
                .options("-Dferry.backend=cpu", "-Dferry.cpu.devices=2")
                .under(Path.of("../scripts/with-mpi").toAbsolutePath().toString(), library, "2")
                .process(FerryCommand.class.getName(), List.of(arguments)));
    if (job.exitCode() == NOT_INSTALLED) {
      Required.failOrSkip("mpi", job.err().strip());
    }
    return job.exits(0);
  }
}
