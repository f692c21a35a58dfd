package dev.ferry.mpi;

import static dev.ferry.mpi.Ranks.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.fork.Transcript;
import dev.ferry.tck.runner.Required;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real jobs on the real libraries. A plain build runs the rows that are marked. */
@Timeout(300)
class LaunchTest {
  private static final int NOT_INSTALLED = 69;
  private static final String MPICH =
      System.getenv().getOrDefault("MPICH_HOME", "/opt/ferry-mpich");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "openmpi,  2, Open MPI,        false",
    "openmpi,  3, Open MPI,        true",
    "openmpi,  4, Open MPI,        false",
    "mpich,    2, libmpi.so.12,    true",
    "mpich,    3, libmpi.so.12,    false",
    "mpich,    4, libmpi.so.12,    false",
    "standard, 2, libmpi_abi.so.1, true",
    "standard, 3, libmpi_abi.so.1, false",
    "standard, 4, libmpi_abi.so.1, false"
  })
  void everyCaseHolds(String library, int ranks, String name, boolean isPlain) throws Exception {
    assumeRun(isPlain);
    // A blank property leaves the choice to the launcher's variables.
    String choice = library.equals("openmpi") ? "-Dferry.mpi.library=" : "-ea";
    String output = launch(library, ranks, "cases", choice).success();
    assertFalse(output.contains("WARNING") || output.contains("halted"), output);
    for (int rank = 0; rank < ranks; rank++) {
      assertMentions(output, "rank %s of %s is done".formatted(rank, ranks), name);
    }
  }

  @ParameterizedTest
  @CsvSource({"openmpi", "mpich"})
  void aMessageMayPassTwoGibibytes(String library) throws Exception {
    assumeRun(false);
    assertMentions(launch(library, 2, "huge").success(), "rank 1 of 2 is done");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "openmpi  | throw | Rank 1 of 2,;IOException: disk full;RankMain.misbehave | true",
        "mpich    | throw | Rank 1 of 2,;IOException: disk full                    | false",
        "standard | throw | Rank 1 of 2,;IOException: disk full                    | false",
        "openmpi  | exit  | Rank 1 of 2,;exited inside Mpi.run;RankMain.misbehave  | false",
        "mpich    | exit  | Rank 1 of 2,;exited inside Mpi.run;RankMain.misbehave  | true",
        "openmpi  | halt  | Rank 1 was halted inside Mpi.run                       | false",
        "mpich    | halt  | Rank 1 was halted inside Mpi.run                       | false",
        "openmpi  | kill  | signal 9                                               | false",
        "mpich    | kill  | signal 9                                               | false"
      })
  void aRankThatStopsEndsTheJob(String library, String task, String mentions, boolean isPlain)
      throws Exception {
    assumeRun(isPlain);
    Transcript job = launch(library, 2, task);
    assertNotEquals(0, job.status(), job.output());
    assertMentions(job.output(), mentions.split(";"));
    assertFalse(job.output().contains("has waited"), job.output());
  }

  @ParameterizedTest
  @CsvSource({"openmpi", "mpich"})
  void twoSmallSendsDeadlockAndTheTimeoutSaysWhere(String library) throws Exception {
    assumeRun(false);
    Transcript job = launch(library, 2, "deadlock", "-Dferry.mpi.timeout=8s");
    assertNotEquals(0, job.status(), job.output());
    assertMentions(job.output(), "WARNING: Rank ", "to receive 'cell' INT64[1]", "aborts the job");
  }

  @ParameterizedTest
  @CsvSource({"openmpi, OMPI_COMM_WORLD_SIZE=2, true", "mpich, PMI_SIZE=2, false"})
  void theWrongLibraryForTheLauncherIsRefused(String launcher, String variable, boolean isPlain)
      throws Exception {
    assumeRun(isPlain);
    String wrong = launcher.equals("mpich") ? "libmpi.so.40" : MPICH + "/lib/libmpi.so.12";
    requireInstalled(launcher.equals("mpich") ? "openmpi" : "mpich");
    Transcript job = launch(launcher, 2, "cases", "-Dferry.mpi.library=" + wrong);
    assertNotEquals(0, job.status(), job.output());
    assertMentions(job.output(), variable, wrong, "is of another family");
    // MPICH 5 gives up by itself. Open MPI starts worlds of one rank.
    if (launcher.equals("mpich")) {
      assertMentions(job.output(), "sees a world of 1", "does not belong to the launcher");
    }
  }

  @Test
  void aLibraryThatCannotBeUsedIsNamed() {
    Launcher launcher = Launcher.of(Map.of("PMI_SIZE", "2"));
    for (List<String> row :
        List.of(List.of("/no/libmpi.so", "No such file"), List.of("libm.so.6", "not an MPI"))) {
      Settings settings = new Settings(Optional.of(row.getFirst()), Settings.NEVER);
      Ranks.assertRefused(
          MpiException.class,
          () -> Job.join(launcher, settings),
          row.getFirst(),
          row.getLast(),
          "-Dferry.mpi.library");
    }
  }

  private static void assumeRun(boolean isPlain) {
    assumeTrue(isPlain || Ranks.THOROUGH, "needs -Dferry.tck.thorough=true");
  }

  private static String script() {
    return Path.of("../../scripts/with-mpi").toAbsolutePath().toString();
  }

  private static void requireInstalled(String library) throws Exception {
    Transcript probe = Transcript.of(new ProcessBuilder(script(), library, "1", "true"));
    if (probe.status() == NOT_INSTALLED) {
      Required.failOrSkip("mpi", probe.errors().strip());
    }
    assertEquals(0, probe.status(), probe.errors());
  }

  private Transcript launch(String library, int ranks, String task, String... options)
      throws Exception {
    Transcript job =
        Jvm.fresh()
            .in(folder)
            .options("-Dferry.mpi.timeout=2min")
            .options(options)
            .under(script(), library, Integer.toString(ranks))
            .run(RankMain.class, task);
    if (job.status() == NOT_INSTALLED) {
      Required.failOrSkip("mpi", job.output().strip());
    }
    for (String line : job.output().lines().toList()) {
      if (line.startsWith(RankMain.SHARED_FILE)) {
        Files.deleteIfExists(Path.of(line.substring(RankMain.SHARED_FILE.length())));
      }
    }
    return job;
  }
}
