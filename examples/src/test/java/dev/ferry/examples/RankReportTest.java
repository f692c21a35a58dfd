package dev.ferry.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.fork.Transcript;
import dev.ferry.tck.runner.Required;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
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
    if (!isInstalled("mpirun")) {
      Required.failOrSkip(
          backend, "mpirun is not on the path. Install it: apt-get install openmpi-bin");
    }
    int devices = Backends.atLeastTwo(backend).size();
    assumeTrue(devices == 2, backend + " has " + devices + " devices, not 2");

    // Open MPI rewrites the arguments of a program that is named java, so env comes between.
    Transcript run =
        report(
            Backends.jvm(folder, backend)
                .variables(THIS_HOST)
                .under("mpirun", "-host", "localhost:4", "-np", "4", "env"));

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
    Transcript run = report(Map.of("CUDA_VISIBLE_DEVICES", "0"), "cuda");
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

  private Transcript report(Map<String, String> variables, String selector) throws Exception {
    return report(Backends.jvm(folder, selector).variables(variables));
  }

  private static Transcript report(Jvm jvm) throws Exception {
    return Transcript.of(jvm.process(RankReport.class.getName(), List.of()));
  }

  private static boolean isInstalled(String program) {
    return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
  }

  private static void assertRefused(Transcript run, String... mentions) {
    assertEquals(1, run.status(), run.errors());
    assertEquals("", run.output());
    List<String> lines = run.errors().lines().toList();
    assertEquals(1, lines.size(), run.errors());
    for (String mention : mentions) {
      assertTrue(lines.getFirst().contains(mention), run.errors());
    }
  }
}
