package dev.ferry.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.BackendInfo;
import dev.ferry.Ferry;
import dev.ferry.system.programs.Probe;
import dev.ferry.system.programs.Providers;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.fork.Transcript;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a fresh JVM makes of missing drivers, broken providers and odd jars (SELECT-2, SELECT-3).
 */
class LoadingTest {
  private static final String SERVICES = "META-INF/services/dev.ferry.spi.Backend";

  private @TempDir Path folder;

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "only Linux's loader reads OCL_ICD_VENDORS")
  void withEveryBackendAndNoDriverCpuWorksAndTheReasonsStayTheSame() throws Exception {
    Path temp = Files.createDirectory(folder.resolve("temp"));
    List<String> lines =
        Jvm.fresh()
            .in(folder)
            .options("-Djava.io.tmpdir=" + temp)
            .variable("OCL_ICD_VENDORS", temp + "/")
            .variable("OCL_ICD_FILENAMES", "")
            .variable("LD_LIBRARY_PATH", "")
            .variable("CUDA_VISIBLE_DEVICES", "-1")
            .run(Probe.class, "backends", "default", "open=cuda", "open=opencl", "backends")
            .success()
            .lines()
            .toList();
    assertEquals(9, lines.size(), lines::toString);
    assertEquals("cpu: usable", lines.get(0));
    assertEquals("cpu:0 works", lines.get(3));
    assertMentions(lines.get(4), "'cuda' is unavailable", lines.get(1).replace("cuda: ", ""));
    assertMentions(lines.get(5), "'opencl' is unavailable", lines.get(2).replace("opencl: ", ""));
    assertEquals(lines.subList(0, 3), lines.subList(6, 9));
    assertArrayEquals(new String[0], temp.toFile().list());
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "only Linux has versioned library names")
  void openClNeedsNoUnversionedLibrary() throws Exception {
    Run.needs(Target.OPENCL);
    // The system's loader stops at this file, so a real link behind it is as good as absent.
    Files.writeString(folder.resolve("libOpenCL.so"), "not a library");
    String path = folder + ":" + System.getenv().getOrDefault("LD_LIBRARY_PATH", "");
    assertEquals(
        "opencl:0 works",
        Jvm.fresh()
            .in(folder)
            .variable("LD_LIBRARY_PATH", path)
            .run(Probe.class, "open=opencl")
            .success());
  }

  @Test
  void eightJvmsStartTogetherOnOneEmptyTempFolder() throws Exception {
    Path temp = Files.createDirectory(folder.resolve("temp"));
    List<String> usable =
        Ferry.backends().stream()
            .filter(backend -> backend.unavailableReason().isEmpty())
            .map(BackendInfo::name)
            .toList();
    String[] requests = usable.stream().map(name -> "open=" + name).toArray(String[]::new);
    Callable<Transcript> start =
        () -> Jvm.fresh().in(folder).options("-Djava.io.tmpdir=" + temp).run(Probe.class, requests);
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      for (Future<Transcript> jvm : threads.invokeAll(Collections.nCopies(8, start))) {
        assertEquals(
            usable.stream().map(name -> name + ":0 works").toList(),
            jvm.get().success().lines().toList());
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "CUDA"})
  void withAnUnusableTempFolderCpuWorksAndTheReasonIsGiven(Target target) throws Exception {
    Run.needs(target);
    Path file = Files.createFile(folder.resolve("not-a-folder"));
    String output =
        Jvm.fresh()
            .in(folder)
            .options("-Djava.io.tmpdir=" + file)
            .run(Probe.class, "open=" + target.backend(), "open=cpu")
            .success();
    assertMentions(output, "is unavailable", file.toString(), "-Djava.io.tmpdir", "cpu:0 works");
  }

  /** This runs Ferry's guards for those platforms, and says nothing about their drivers. */
  @ParameterizedTest
  @ValueSource(strings = {"Windows 11", "Mac OS X", "FreeBSD"})
  @EnabledOnOs(value = OS.LINUX, disabledReason = "the platform that is claimed must be another")
  void onAPlatformWithNoNativesCpuWorksAndTheOthersGiveAReason(String system) throws Exception {
    assertLinesMatch(
        List.of("cpu: usable", "cuda: (?!usable).+", "opencl: (?!usable).+", "cpu:0 works"),
        Jvm.fresh()
            .in(folder)
            .options("-Dos.name=" + system)
            .run(Probe.class, "backends", "default")
            .success()
            .lines()
            .toList());
  }

  @Test
  void brokenProvidersAreNamedAndHarmNoOther() throws Exception {
    String throwing = Providers.Throwing.class.getName();
    String unlinked = Providers.Unlinked.class.getName();
    List<String> lines =
        withResource(SERVICES, String.join("\n", throwing, "com.example.Gone", unlinked))
            .run(Probe.class, "open=cpu", "open=rogue", "backends")
            .success()
            .lines()
            .toList();
    assertEquals(8, lines.size(), lines::toString);
    assertEquals("cpu:0 works", lines.get(0));
    assertMentions(lines.get(1), throwing, "no licence file", "take it off the path");
    assertMentions(lines.toString(), unlinked, "com.example.Gone", "cpu: usable");
  }

  @Test
  void twoBackendsWithOneNameAreBothNamed() throws Exception {
    String namesake = Providers.Namesake.class.getName();
    assertMentions(
        withResource(SERVICES, namesake).run(Probe.class, "open=opencl", "open=cpu").success(),
        namesake,
        "OpenClBackend",
        "Take one of them off the path",
        "cpu:0 works");
  }

  @ParameterizedTest
  @CsvSource({
    "dev/ferry/version.txt, ferry-api is 9.9.9",
    "dev/ferry/runtime/version.txt, ferry-runtime is 9.9.9"
  })
  void jarsOfDifferentVersionsAreRefused(String resource, String words) throws Exception {
    assertMentions(
        withResource(resource, "9.9.9").run(Probe.class, "open=cpu").success(),
        "BackendUnavailableException",
        words,
        Ferry.version(),
        "ferry-bom");
  }

  @ParameterizedTest
  @CsvSource({
    "dev.ferry.runtime.RuntimeEngine, ferry-runtime is not on",
    "dev.ferry.backend.cpu.CpuBackend, dev.ferry:ferry-backend-cpu"
  })
  void aMissingJarIsNamed(Class<?> member, String words) throws Exception {
    assertMentions(
        without(member).run(Probe.class, "open=cpu").success(),
        "BackendUnavailableException",
        words);
  }

  /** Returns a JVM that has a resource before all others on its class path. */
  private Jvm withResource(String name, String text) throws IOException {
    Path root = Files.createTempDirectory(folder, "resources");
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text);
    return Jvm.fresh().in(folder).classPath(path -> path.addFirst(root.toString()));
  }

  /** Returns a JVM that lacks the jar that holds {@code type}. */
  private Jvm without(Class<?> type) throws URISyntaxException {
    Path jar = Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    return Jvm.fresh()
        .in(folder)
        .classPath(path -> assertTrue(path.removeIf(entry -> Path.of(entry).equals(jar))));
  }

  static void assertMentions(String text, String... phrases) {
    for (String phrase : phrases) {
      assertTrue(text.contains(phrase), () -> "'" + phrase + "' is not in: " + text);
    }
  }
}
