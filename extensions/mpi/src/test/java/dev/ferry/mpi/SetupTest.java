package dev.ferry.mpi;

import static dev.ferry.mpi.Ranks.assertMentions;
import static dev.ferry.mpi.Ranks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is worked out from properties, variables and extents alone. */
class SetupTest {
  private static Settings settings(String name, String value) {
    Properties properties = new Properties();
    properties.setProperty(name, value);
    return Settings.of(properties);
  }

  @ParameterizedTest
  @CsvSource({
    "90, 90000",
    "' 90 S ', 90000",
    "1.5min, 90000",
    "2 Hours, 7200000",
    "250ms, 250",
    "PT10M, 600000",
    "\"5m\", 300000"
  })
  void aTimeoutIsReadAsTyped(String text, long millis) {
    assertEquals(millis * 1_000_000, settings(Settings.TIMEOUT, text).timeoutNanos());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "0", "None", "off", "99999999999999h"})
  void thereMayBeNoTimeout(String text) {
    assertEquals(Settings.NEVER, settings(Settings.TIMEOUT, text).timeoutNanos());
  }

  @ParameterizedTest
  @ValueSource(strings = {"-5", "soon", "5x", "1:30", "s"})
  void aBadTimeoutIsNamed(String text) {
    assertRefused(
        IllegalArgumentException.class,
        () -> settings(Settings.TIMEOUT, text),
        "ferry.mpi.timeout is '" + text + "'");
  }

  @Test
  void aLibraryKeepsItsCaseAndInnerSpaces() {
    assertEquals(
        Optional.of("/My MPI/libmpi.so"),
        settings(Settings.LIBRARY, " \"/My MPI/libmpi.so\" ").library());
    assertEquals(Optional.empty(), settings(Settings.LIBRARY, " ").library());
  }

  @ParameterizedTest
  @CsvSource({
    "OMPI_COMM_WORLD_SIZE=4 SLURM_STEP_NUM_TASKS=1 PMIX_RANK=0, 4, libmpi.so.40",
    "PMI_SIZE=3 SLURM_STEP_NUM_TASKS=2, 3, libmpi.so.12",
    "MV2_COMM_WORLD_SIZE=2, 2, libmpi.so.12",
    "SLURM_STEP_NUM_TASKS=8 PMIX_RANK=5, 8, libmpi.so.40",
    "PMIX_RANK=0, -1, libmpi.so.40"
  })
  void theLauncherGivesTheSizeAndTheLibrary(String variables, int size, String library) {
    Launcher launcher =
        Launcher.of(
            Arrays.stream(variables.split(" "))
                .map(pair -> pair.split("="))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    assertEquals(size, launcher.size().orElse(-1));
    assertEquals(library, launcher.libraries().getFirst());
    assertEquals(false, launcher.isAlone());
  }

  @Test
  void aBatchScriptOrALoneTaskIsAlone() {
    assertTrue(Launcher.of(Map.of("SLURM_NTASKS", "8", "SLURM_PROCID", "0")).isAlone());
    assertTrue(Launcher.of(Map.of("SLURM_STEP_NUM_TASKS", "1")).isAlone());
    assertRefused(
        IllegalArgumentException.class,
        () -> Launcher.of(Map.of("PMI_SIZE", "two")),
        "PMI_SIZE is 'two'");
  }

  @ParameterizedTest
  @CsvSource({
    "64 64 64, 4, '[2, 2, 1]'",
    "64 64 64, 3, '[3, 1, 1]'",
    "1280 1280 1280, 1000, '[10, 10, 10]'",
    "10 1000, 4, '[1, 4]'",
    "1024 768, 12, '[4, 3]'",
    "1 1 5, 6, '[1, 1, 6]'"
  })
  void blocksAreCutSmallAndCoverTheGridOnce(String sides, int ranks, String split) {
    long[] extents = Arrays.stream(sides.split(" ")).mapToLong(Long::parseLong).toArray();
    Partition partition = Partition.of(extents, ranks);
    assertMentions(partition.toString(), "split " + split);
    long cells = 0;
    for (int rank = 0; rank < ranks; rank++) {
      long block = 1;
      for (int axis = 0; axis < extents.length; axis++) {
        int[] step = new int[extents.length];
        step[axis] = 1;
        int next = partition.neighbour(rank, step);
        assertEquals(
            next < 0 ? extents[axis] : partition.offset(next, axis),
            partition.offset(rank, axis) + partition.extent(rank, axis));
        block *= partition.extent(rank, axis);
      }
      cells += block;
    }
    assertEquals(Arrays.stream(extents).reduce(1, (a, b) -> a * b), cells);
  }

  @Test
  void aSplitMayBeChosen() {
    Ranks.run(
        4,
        (world, _) -> {
          Grid grid = world.grid(10, 1000).periodic(1).split(4, 1);
          assertEquals("grid [10, 1000] split [4, 1] periodic [1]", grid.toString());
          assertEquals(new long[] {0, 3, 6, 8}[world.rank()], grid.offset(0));
          assertEquals(1000, grid.extent(1));
        });
  }
}
