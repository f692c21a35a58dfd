package dev.ferry.system;

import static dev.ferry.system.LoadingTest.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.ferry.backend.cpu.CpuBackend;
import dev.ferry.backend.cuda.CudaBackend;
import dev.ferry.backend.opencl.OpenClBackend;
import dev.ferry.runtime.RuntimeEngine;
import dev.ferry.system.programs.Probe;
import dev.ferry.tck.fork.Jvm;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ferry's jars merged into one, in which the first of two files with one name wins (SELECT-2). */
class ShadedJarTest {
  private static final String BACKENDS = "META-INF/services/dev.ferry.spi.Backend";
  private static final String ENGINE = "META-INF/services/dev.ferry.internal.Engine";
  private static final String CURE = "ServicesResourceTransformer";

  private @TempDir Path folder;

  @Test
  void aBackendThatLostItsServiceFileSaysSoEvenWhenItIsPassedOver() throws Exception {
    Jvm jvm = merged("nothing");
    List<String> lines = jvm.run(Probe.class, "open=cuda", "open=gpu", "open=mine").lines();
    assertEquals(3, lines.size(), lines::toString);
    lines.forEach(line -> assertMentions(line, "CudaBackend is present", BACKENDS, CURE));
    assertFalse(lines.getFirst().contains("on the class or module path"), lines::toString);
    for (String request : List.of("default", "open=cuda,cpu")) {
      assertMentions(jvm.run(Probe.class, request).success(), "WARNING", CURE, "cpu:0 works");
    }
    assertEquals("cpu:0 works", jvm.run(Probe.class, "open=cpu").success());
  }

  @Test
  void withNoServiceFileNobodyIsToldToAddAJar() throws Exception {
    String output = merged("META-INF/services/.*").run(Probe.class, "default").success();
    assertMentions(output, "CpuBackend is present", BACKENDS, CURE);
    assertFalse(output.contains("dev.ferry:ferry-backend"), output);
  }

  @Test
  void theRuntimesServiceFileIsNamed() throws Exception {
    assertMentions(merged(ENGINE).run(Probe.class, "open=cpu").success(), ENGINE, CURE);
  }

  @Test
  void aMinimizedJarIsToldToKeepTheClassesThatItLists() throws Exception {
    for (String lost : List.of("CpuBackend", "RuntimeEngine")) {
      String output = merged(".*/" + lost + ".class").run(Probe.class, "open=cpu").success();
      assertMentions(output, lost, "keep the classes that they name");
    }
  }

  /** Returns a JVM on the merged jars, with cpu's first, less the files that match {@code lost}. */
  private Jvm merged(String lost) throws Exception {
    Path merged = Files.createTempDirectory(folder, "merged");
    Jvm jvm = Jvm.fresh().in(folder).classPath(path -> path.add(merged.toString()));
    for (Class<?> member :
        List.of(CpuBackend.class, CudaBackend.class, OpenClBackend.class, RuntimeEngine.class)) {
      Path entry = Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI());
      jvm.classPath(path -> path.removeIf(other -> Path.of(other).equals(entry)));
      try (FileSystem jar = Files.isDirectory(entry) ? null : FileSystems.newFileSystem(entry)) {
        copy(jar == null ? entry : jar.getPath("/"), merged, lost);
      }
    }
    return jvm;
  }

  private static void copy(Path source, Path target, String lost) throws Exception {
    try (Stream<Path> files = Files.walk(source)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = source.relativize(file).toString().replace('\\', '/');
        Path copy = target.resolve(name);
        if (!name.matches(lost) && !Files.exists(copy)) {
          Files.createDirectories(copy.getParent());
          Files.copy(file, copy);
        }
      }
    }
  }
}
