package dev.ferry.backend.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.backend.cuda.probe.KernelProbe;
import dev.ferry.backend.cuda.probe.PrintingProbe;
import dev.ferry.backend.cuda.probe.Probe;
import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.fork.Transcript;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Starting up, in forked JVMs. Each test sees all that was printed, so any noise fails it. */
class LoadingTest {
  private static final List<String> TRANSPOSED = List.of("[1, 4, 2, 5, 3, 6]");
  private static final List<String> WITH_NVRTC_12 =
      List.of("CUDA driver .*, NVRTC 12.*", String.valueOf(2 * Math.PI));

  @TempDir Path temp;

  @Test
  void withNoDriverGivesOneLineAndLeavesNothing() throws Exception {
    assumeTrue(
        Installed.isStandIn() || Platform.load(Platform.DRIVER_LIBRARY).isEmpty(),
        "A real driver is installed, and cannot be hidden.");
    List<String> lines = probe(Map.of("LD_LIBRARY_PATH", "")).lines();
    assertUnavailable("(was not found. Install the NVIDIA driver|finds no GPU)", lines);
    assertEquals(List.of(), leftovers());
  }

  @ParameterizedTest
  @CsvSource({
    "FERRY_STAND_IN_INIT_STATUS, 34, the toolkit's stub",
    "FERRY_STAND_IN_INIT_STATUS, 803, does not match the running kernel driver",
    "FERRY_STAND_IN_INIT_STATUS, 804, forward-compatibility",
    "FERRY_STAND_IN_INIT_STATUS, 999, cuInit returned CUDA_ERROR_UNKNOWN .999",
    "FERRY_STAND_IN_DRIVER_VERSION, 11080, offers CUDA 11.8",
    "CUDA_VISIBLE_DEVICES, '', no GPU with CUDA_VISIBLE_DEVICES=''"
  })
  void saysWhyADriverIsUnusable(String variable, String value, String reason) throws Exception {
    Installed.needStandIn();
    assertUnavailable(reason, probe(Map.of(variable, value)).lines());
    assertEquals(List.of(), leftovers());
  }

  @Test
  void eightJvmsStartTogetherOnOneEmptyTempFolder() throws Exception {
    Installed.gpu();
    try (ExecutorService starters = Executors.newVirtualThreadPerTaskExecutor()) {
      Callable<Transcript> start = () -> probe(Map.of());
      for (Future<Transcript> ended : starters.invokeAll(Collections.nCopies(8, start))) {
        assertEquals(TRANSPOSED, ended.get().lines());
      }
    }
    assumeTrue(!Platform.WINDOWS, "Windows cannot delete a loaded library.");
    assertEquals(List.of(), leftovers());
  }

  @Test
  void ignoresAFileThatHasJcudasNameInTheTempFolder() throws Exception {
    Installed.gpu();
    Files.writeString(temp.resolve(JCudaLoader.libraryName()), "half of a library");
    assertEquals(TRANSPOSED, probe(Map.of()).lines());
  }

  @Test
  void namesAnUnusableTempFolder() throws Exception {
    Installed.gpu();
    Path file = Files.createFile(temp.resolve("file"));
    List<String> lines =
        Installed.jvm().options("-Djava.io.tmpdir=" + file).run(Probe.class).lines().stream()
            .filter(line -> !line.startsWith("WARNING: java.io.tmpdir")) // the JVM's own
            .toList();
    assertUnavailable("could not be unpacked into .*Set -Djava.io.tmpdir", lines);
  }

  @Test
  void namesAMissingNativesJar() throws Exception {
    Installed.gpu();
    Jvm jvm =
        Installed.jvm().classPath(path -> path.removeIf(jar -> jar.contains("jcuda-natives")));
    List<String> lines = jvm.run(Probe.class).lines();
    assertUnavailable("Add org.jcuda:jcuda-natives", lines);
  }

  @Test
  void worksOnTheModulePath() throws Exception {
    Installed.gpu();
    String modules =
        "/(api|compiler|runtime|backend-cuda)/target/classes|/ferry-(api|compiler|runtime)-|/gson-|/guava-|/failureaccess-|/jcuda-";
    Jvm jvm =
        Installed.jvm()
            .options(
                "-cp",
                entries("backend-cuda/target/test-classes"),
                "--module-path=" + entries(modules),
                "--add-modules=dev.ferry",
                "--enable-native-access=dev.ferry.backend.cuda,jcuda");
    assertEquals(TRANSPOSED, jvm.run(Probe.class).lines());
  }

  @Test
  void followsTheVisibleDevicesAndWorksWithoutNvrtc() throws Exception {
    Installed.needStandIn();
    Jvm jvm =
        Installed.jvm().variable("CUDA_VISIBLE_DEVICES", "1").options("-Dferry.cuda.nvrtc=" + temp);
    assertLinesMatch(
        List.of(
            TRANSPOSED.getFirst(),
            "CUDA stand-in 1, not a GPU",
            ".*1.?",
            ".*ferry.cuda.nvrtc is '.*', where NVRTC 12 or 13 could not be loaded.*"),
        jvm.run(Probe.class, "details").lines());
  }

  @ParameterizedTest
  @CsvSource({
    "an old card that NVRTC 13 has dropped, 61, 13000",
    "a driver too old for NVRTC 13 and a card too new for NVRTC 12.0, 120, 12080"
  })
  void passesOverNvrtc13For(String what, String capability, String driver) throws Exception {
    Installed.needStandIn();
    Map<String, String> environment =
        Map.of(
            "CONDA_PREFIX", nvrtc12().toString(),
            "FERRY_STAND_IN_COMPUTE_CAPABILITY", capability,
            "FERRY_STAND_IN_DRIVER_VERSION", driver);
    assertLinesMatch(
        WITH_NVRTC_12, Installed.jvm().variables(environment).run(KernelProbe.class).lines(), what);
  }

  @Test
  void findsAnNvrtcThatPipInstalled() throws Exception {
    Installed.needStandIn();
    Path older = nvrtc12();
    Path nvidia = Files.createDirectories(temp.resolve("lib/python3.12/site-packages/nvidia"));
    Files.createSymbolicLink(nvidia.resolve("cuda_nvrtc"), older);
    // The card is too old for any NVRTC 13 that is found earlier.
    Jvm jvm =
        Installed.jvm()
            .variable("FERRY_STAND_IN_COMPUTE_CAPABILITY", "61")
            .variable("VIRTUAL_ENV", temp.toString());
    assertLinesMatch(WITH_NVRTC_12, jvm.run(KernelProbe.class).lines());
  }

  @Test
  void whatAKernelPrintsIsOutWhenAWaitForItEnds() throws Exception {
    Installed.needStandIn(); // a real driver leaves it in the C library's buffer, behind a pipe
    Installed.needNvrtc();
    assertEquals(
        List.of("item 2", "synchronized", "item 2", "awaited"),
        Installed.jvm().run(PrintingProbe.class).lines());
  }

  private static Path nvrtc12() {
    Path older = Path.of(System.getenv().getOrDefault("CUDA_HOME", "/usr/local/cuda"), "12");
    assumeTrue(
        Files.isDirectory(older),
        "It needs NVRTC 12: micromamba create -p " + older + " -c conda-forge cuda-nvrtc=12.0.76");
    return older;
  }

  private Transcript probe(Map<String, String> environment)
      throws IOException, InterruptedException {
    return Installed.jvm()
        .variables(environment)
        .options("-Djava.io.tmpdir=" + temp)
        .run(Probe.class);
  }

  /** Returns the entries of the class path in which {@code pattern} occurs. */
  private static String entries(String pattern) {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.replace('\\', '/').matches(".*(" + pattern + ").*"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  private static void assertUnavailable(String reason, List<String> lines) {
    assertLinesMatch(List.of(".*" + reason + ".*", ".*"), lines);
    assertEquals(lines.getFirst(), lines.getLast());
  }

  private List<Path> leftovers() throws IOException {
    try (Stream<Path> files = Files.list(temp)) {
      return files.toList();
    }
  }
}
