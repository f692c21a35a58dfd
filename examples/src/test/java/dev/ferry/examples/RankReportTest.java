package dev.ferry.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

class RankReportTest {
  /** Open MPI on this host and its loopback alone, with few cores, and as a container's root. */
  private static final Map<String, String> THIS_HOST =
      Map.of(
          "OMPI_MCA_plm", "isolated",
          "OMPI_MCA_oob_tcp_if_include", "127.0.0.0/8",
          "OMPI_MCA_hwloc_base_binding_policy", "none",
          "OMPI_ALLOW_RUN_AS_ROOT", "1",
          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");

  @TempDir Path folder;

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void mpirunDealsFourRanksOverTwoDevices(String backend) throws Exception {
    if (!Command.isInstalled("mpirun")) {
      Backends.absent(
          backend, "mpirun is not on the path. Install it: apt-get install openmpi-bin");
    }
    int devices = Backends.atLeastTwo(backend).size();
    assumeTrue(devices == 2, backend + " has " + devices + " devices, not 2");
    List<String> words = new ArrayList<>(List.of("mpirun", "-host", "localhost:4", "-np", "4"));
    words.add("env"); // Open MPI rewrites the arguments of a program that is named java.
    words.addAll(Command.java(RankReport.class, "-Dferry.backend=" + backend));

    Command run = Command.run(folder, THIS_HOST, words);

    assertEquals(0, run.status(), run.errors());
    assertEquals(
        IntStream.range(0, 4)
            .mapToObj(rank -> "rank %s on %s:%s, shared by 2".formatted(rank, backend, rank % 2))
            .toList(),
        run.output().lines().map(line -> line.replaceAll(", with .*", "")).sorted().toList());
  }

  @Test
  void theVendorsVariableIsReported() throws Exception {
    Backends.first("cuda");
    Command run = report(Map.of("CUDA_VISIBLE_DEVICES", "0"), "cuda");
    assertEquals(
        "rank 0 on cuda:0, shared by 1, with CUDA_VISIBLE_DEVICES=0", run.output().strip());
  }

  @ParameterizedTest
  @CsvSource({
    "OMPI_COMM_WORLD_LOCAL_RANK, two",
    "MV2_COMM_WORLD_LOCAL_RANK, -1",
    "MPI_LOCALRANKID, 1.5",
    "SLURM_LOCALID, 99999999999"
  })
  void aMalformedRankIsNamed(String variable, String value) throws Exception {
    assertRefused(report(Map.of(variable, value), "cpu"), variable, "'" + value + "'");
  }

  @Test
  void aRankBeyondTheNodesCountIsNamed() throws Exception {
    Map<String, String> variables =
        Map.of("OMPI_COMM_WORLD_LOCAL_RANK", "4", "OMPI_COMM_WORLD_LOCAL_SIZE", "4");
    assertRefused(
        report(variables, "cpu"), "OMPI_COMM_WORLD_LOCAL_RANK is 4", "OMPI_COMM_WORLD_LOCAL_SIZE");
  }

  @Test
  void anIndexOutOfRangeIsNamed() throws Exception {
    assertRefused(report(Map.of(), "cpu:7"), "'cpu' has no device 7", "It has 2");
  }

  private Command report(Map<String, String> variables, String selector) throws Exception {
    return Command.run(
        folder, variables, Command.java(RankReport.class, "-Dferry.backend=" + selector));
  }

  private static void assertRefused(Command run, String... mentions) {
    assertEquals(1, run.status(), run.errors());
    assertEquals("", run.output());
    List<String> lines = run.errors().lines().filter(line -> !line.contains("Picked up")).toList();
    assertEquals(1, lines.size(), run.errors());
    for (String mention : mentions) {
      assertTrue(lines.getFirst().contains(mention), run.errors());
    }
  }
}
