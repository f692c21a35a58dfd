package dev.ferry;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DeviceInfo.Kind;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectionTest {
  private record Listed(String name, List<Kind> kinds) implements Backend {
    @Override
    public List<DeviceInfo> devices() {
      if (kinds.isEmpty()) {
        throw new BackendUnavailableException("no driver was found.\n  Install one");
      }
      return IntStream.range(0, kinds.size())
          .mapToObj(
              i ->
                  DeviceInfo.builder(name, i, "card")
                      .kind(kinds.get(i))
                      .totalBytes(1 << 20)
                      .build())
          .toList();
    }

    @Override
    public Driver open(int index, DeviceOptions options) {
      throw new AssertionError("Choosing must open nothing");
    }
  }

  private static final LocalRank ALONE = LocalRank.of(Map.of());
  private static final Provider CPU = provider("cpu", Kind.CPU);
  private static final Provider NO_CUDA = provider("cuda");
  private static final Provider OPENCL = provider("opencl", Kind.CPU, Kind.CPU);

  private static Provider provider(String name, Kind... kinds) {
    return Provider.of(new Listed(name, List.of(kinds)));
  }

  private static Choice choose(String selector, LocalRank rank, Provider... providers) {
    return new Selection(List.of(providers), rank).first(selector, choice -> choice);
  }

  private static String refusal(String selector, Provider... providers) {
    return assertThrows(BackendUnavailableException.class, () -> choose(selector, ALONE, providers))
        .getMessage();
  }

  @ParameterizedTest
  @CsvSource({
    "'', cpu:0",
    "' AUTO ', cpu:0",
    "OpenCL, opencl:0",
    "' opencl : 1 ', opencl:1",
    "'cuda, opencl:1, cpu', opencl:1",
    "'opencl:7,cpu,', cpu:0",
    "'cuda,auto', cpu:0",
    "'opencl\u00a0:01', opencl:1",
    "'\"opencl:1\"', opencl:1",
    "'GPU,opencl', opencl:0"
  })
  void selectorsWorkAsPeopleTypeThem(String selector, String expected) {
    assertEquals(expected, choose(selector, ALONE, CPU, NO_CUDA, OPENCL).info().selector());
  }

  private record Odd(String name, Supplier<List<DeviceInfo>> listing) implements Backend {
    @Override
    public List<DeviceInfo> devices() {
      return listing.get();
    }

    @Override
    public Driver open(int index, DeviceOptions options) {
      throw new AssertionError("Choosing must open nothing");
    }
  }

  @Test
  void aProviderThatThrowsAnErrorLeavesTheOthersUsable() {
    Provider broken =
        Provider.of(
            new Odd(
                "odd",
                () -> {
                  throw new AssertionError("unfinished");
                }));
    assertEquals("cpu:0", choose("auto", ALONE, broken, CPU).info().selector());
    assertTrue(refusal("odd", broken).contains("AssertionError: unfinished"));
  }

  @Test
  void aBackendThatMisnumbersItsDevicesIsRefused() {
    DeviceInfo first = DeviceInfo.builder("odd", 0, "card").totalBytes(1 << 20).build();
    String message = refusal("odd:1", Provider.of(new Odd("odd", () -> List.of(first, first))));
    assertTrue(message.contains("its device odd:1 calls itself odd:0"), message);
  }

  @Test
  void eachReasonIsGivenOnce() {
    assertEquals(
        "Backend 'cpu' is unavailable: no driver was found. Install one. Backend 'cuda' is unavailable: no driver was found. Install one. You can set -Dferry.backend to one of: opencl.",
        refusal("auto", provider("cpu"), NO_CUDA, OPENCL));
  }

  @Test
  void twoDescriptionsOfOneDeviceAreEqual() {
    List<DeviceInfo> again = provider("opencl", Kind.CPU, Kind.CPU).devices();
    assertEquals(OPENCL.devices(), again);
    assertEquals(OPENCL.devices().hashCode(), again.hashCode());
    assertNotEquals(again.getFirst(), again.getLast());
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu:", "cpu:-1", "cpu:x", ":1", "cpu:1:2", "auto:1", "cpu:99999999999"})
  void aMalformedSelectorIsQuoted(String selector) {
    Exception thrown =
        assertThrows(IllegalArgumentException.class, () -> choose(selector, ALONE, CPU));
    assertTrue(thrown.getMessage().contains("'" + selector + "'"), thrown.getMessage());
  }

  @Test
  void autoPrefersCudaThenAnyGpu() {
    Provider mixed = provider("acme", Kind.CPU, Kind.GPU);
    assertEquals(
        "cuda:0", choose("auto", ALONE, mixed, CPU, provider("cuda", Kind.GPU)).info().selector());
    assertEquals("acme:1", choose("auto", ALONE, mixed, CPU, NO_CUDA).info().selector());
  }

  @Test
  void gpuIsTheBestGpuAndNeverAnythingElse() {
    Provider mixed = provider("acme", Kind.CPU, Kind.GPU, Kind.GPU);
    Provider cuda = provider("cuda", Kind.GPU);
    assertEquals("cuda:0", choose("GPU", ALONE, mixed, CPU, cuda).info().selector());
    assertEquals("acme:1", choose("gpu", ALONE, mixed, CPU, NO_CUDA).info().selector());
    assertEquals("acme:2", choose("gpu:1", ALONE, mixed, CPU).info().selector());
    assertEquals("acme:2", choose("gpu", new LocalRank(1, 2), mixed).info().selector());
    assertTrue(refusal("gpu:2", mixed).startsWith("There is no GPU 2. Backend 'acme' has 2"));
    assertEquals(
        "No GPU was found. Backend 'cuda' is unavailable: no driver was found. Install one."
            + " You can set -Dferry.backend to one of: cpu, opencl.",
        refusal("gpu", CPU, NO_CUDA, OPENCL));
    assertTrue(refusal("gpu", CPU).contains("Put dev.ferry:ferry-backend-cuda or"));
  }

  @Test
  void aBackendThatIsNamedGpuKeepsItsName() {
    Provider named = provider("gpu", Kind.OTHER);
    assertEquals(
        "gpu:0", choose("gpu", ALONE, provider("cuda", Kind.GPU), named).info().selector());
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          cuda cpu       => Did you mean cuda,cpu? A list needs commas.
          cuda;cpu       => Did you mean cuda,cpu? A list needs commas.
          CUDA or cpu    => Did you mean cuda,cpu? A list needs commas.
          cuda:cpu       => Did you mean cuda,cpu? A list needs commas.
          cuda:0 cpu     => Did you mean cuda:0,cpu? A list needs commas.
          gpu opencl:1   => Did you mean gpu,opencl:1? A list needs commas.
          opencl 1       => Did you mean opencl:1? Backend
          opencl[1]      => Did you mean opencl:1? Backend
          cuda_0         => Did you mean cuda:0? Backend
          1              => as in cuda:1.
          cdua           => Did you mean cuda?
          gpus           => Did you mean gpu?
          atuo           => Did you mean auto?
          nvidia         => Did you mean cuda? If not, put its jar
          cl             => Did you mean opencl?
          default        => Did you mean auto?
          tpu            => was not found. Put its jar
          cpu:-1         => is malformed. Write a name
          """)
  void aSlipGetsTheAdviceThatFitsIt(String selector, String advice) {
    String message =
        assertThrows(RuntimeException.class, () -> choose(selector, ALONE, CPU, NO_CUDA, OPENCL))
            .getMessage();
    assertTrue(message.contains(advice), message);
  }

  @Test
  void aRefusalSaysWhyAndWhatToDo() {
    assertEquals(
        "Backend 'cuda' is unavailable: no driver was found. Install one."
            + " You can set -Dferry.backend to one of: cpu, opencl.",
        refusal("cuda", CPU, NO_CUDA, OPENCL));
    assertEquals(
        "Backend 'opncl' was not found. Did you mean opencl?"
            + " Backend 'cuda' is unavailable: no driver was found. Install one."
            + " You can set -Dferry.backend to one of: cpu, opencl.",
        refusal("opncl", CPU, NO_CUDA, OPENCL));
    assertTrue(
        refusal("opencl:2", OPENCL).startsWith("Backend 'opencl' has no device 2. It has 2"));
    assertTrue(refusal("auto", OPENCL).contains("ferry-backend-cpu is not on the path"));
    assertTrue(refusal("cuda", CPU).contains("Put dev.ferry:ferry-backend-cuda on"));
  }

  @ParameterizedTest
  @CsvSource({
    "OMPI_COMM_WORLD_LOCAL_RANK, OMPI_COMM_WORLD_LOCAL_SIZE",
    "MV2_COMM_WORLD_LOCAL_RANK, MV2_COMM_WORLD_LOCAL_SIZE",
    "MPI_LOCALRANKID, MPI_LOCALNRANKS",
    "SLURM_LOCALID, SLURM_STEP_TASKS_PER_NODE"
  })
  void sixRanksAreDealtOverFourDevices(String rankVariable, String sizeVariable) {
    Provider cuda = provider("cuda", Kind.GPU, Kind.GPU, Kind.GPU, Kind.GPU);
    List<Choice> choices =
        IntStream.range(0, 6)
            .mapToObj(rank -> LocalRank.of(Map.of(rankVariable, " " + rank, sizeVariable, "6")))
            .map(rank -> choose("cuda", rank, cuda))
            .toList();
    assertEquals(
        List.of(0, 1, 2, 3, 0, 1), choices.stream().map(choice -> choice.info().index()).toList());
    assertEquals(List.of(2, 2, 1, 1, 2, 2), choices.stream().map(Choice::subscription).toList());
  }

  @ParameterizedTest
  @CsvSource({"0, 4", "1, 4", "2, 3"})
  void slurmGivesEachNodeItsOwnTaskCount(String node, int tasks) {
    Map<String, String> environment =
        Map.of("SLURM_LOCALID", "1", "SLURM_NODEID", node, "SLURM_STEP_TASKS_PER_NODE", "4(x2),3");
    assertEquals(new LocalRank(1, tasks), LocalRank.of(environment));
  }

  @Test
  void anMpiLauncherWinsOverTheSlurmJobAroundIt() {
    assertEquals(3, LocalRank.of(Map.of("SLURM_LOCALID", "0", "MPI_LOCALRANKID", "3")).rank());
  }

  @ParameterizedTest
  @CsvSource({"MPI_LOCALRANKID, two", "SLURM_LOCALID, -1", "SLURM_STEP_TASKS_PER_NODE, 4(x"})
  void aMalformedLauncherVariableIsNamed(String variable, String value) {
    Exception thrown =
        assertThrows(IllegalArgumentException.class, () -> LocalRank.of(Map.of(variable, value)));
    assertTrue(
        thrown.getMessage().startsWith(variable + " is '" + value + "'"), thrown.getMessage());
  }
}
