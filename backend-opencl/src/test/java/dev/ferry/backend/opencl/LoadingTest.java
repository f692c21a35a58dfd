package dev.ferry.backend.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.backend.opencl.probe.Probe;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jocl.LibUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What a fresh JVM finds, prints and leaves behind. */
class LoadingTest {
  private @TempDir Path temp;

  @BeforeEach
  void needsADriver() {
    Installed.hardware();
  }

  @Test
  void eightJvmsStartOnOneEmptyTempFolderAndLeaveItEmpty() throws Exception {
    List<Process> jvms = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      jvms.add(start(temp, Map.of(), classPath()));
    }
    for (Process jvm : jvms) {
      assertEquals("opencl: usable", output(jvm));
    }
    assertEquals(List.of(), List.of(temp.toFile().list()));
  }

  @Test
  void aFileWithJoclsNameInTheTempFolderIsNotLoaded() throws Exception {
    String name = LibUtils.createLibraryFileName(LibUtils.createPlatformLibraryName("JOCL_2_0_6"));
    Files.writeString(temp.resolve(name), "half written");
    assertEquals("opencl: usable", output(start(temp, Map.of(), classPath())));
  }

  @Test
  void loadsFromTheModulePath() throws Exception {
    Map<Boolean, String> paths =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .collect(
                Collectors.partitioningBy(
                    entry ->
                        entry.matches(
                            ".*(test-classes|tck|junit|opentest4j|apiguardian|surefire)[^/]*(/target/[^/]*)?"),
                    Collectors.joining(File.pathSeparator)));
    List<String> options =
        List.of(
            "--enable-native-access=dev.ferry.backend.opencl,jocl",
            "--module-path",
            paths.get(false),
            "--add-modules",
            "dev.ferry",
            "-cp",
            paths.get(true));
    assertEquals("opencl: usable", output(start(temp, Map.of(), options)));
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "only Linux's loader reads OCL_ICD_VENDORS")
  void withNoDriverTheReasonIsOneLineWithTheInstallCommand() throws Exception {
    assumeTrue(System.getenv("OCL_ICD_FILENAMES") == null, "OCL_ICD_FILENAMES adds drivers");
    assertEquals(
        "opencl: no OpenCL driver is installed. Install your GPU's OpenCL driver, or PoCL for the CPU: apt-get install pocl-opencl-icd.",
        output(start(temp, Map.of("OCL_ICD_VENDORS", temp + "/"), classPath())));
    assertEquals(List.of(), List.of(temp.toFile().list()));
  }

  @Test
  void anUnusableTempFolderIsNamed() throws Exception {
    Path file = Files.createFile(temp.resolve("file"));
    String output = output(start(file, Map.of(), classPath()));
    assertTrue(
        output.endsWith(
            "opencl: JOCL cannot be unpacked into the temp folder '%s'. Set -Djava.io.tmpdir to a writable folder."
                .formatted(file)),
        output);
  }

  @Test
  void deniedNativeAccessNamesTheFlag() throws Exception {
    List<String> options =
        List.of("--illegal-native-access=deny", "-cp", System.getProperty("java.class.path"));
    assertEquals(
        "opencl: it has no native access. Start Java with --enable-native-access=ALL-UNNAMED.",
        output(start(temp, Map.of(), options)));
  }

  private static List<String> classPath() {
    return List.of(
        "--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path"));
  }

  private static Process start(Path temp, Map<String, String> environment, List<String> options)
      throws IOException {
    ProcessBuilder jvm =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx64m",
            "-XX:TieredStopAtLevel=1",
            "-Djava.io.tmpdir=" + temp);
    jvm.command().addAll(options);
    jvm.command().add(Probe.class.getName());
    // The launcher announces these.
    jvm.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    jvm.environment().putAll(environment);
    return jvm.redirectErrorStream(true).start();
  }

  private static String output(Process jvm) throws IOException, InterruptedException {
    String output = new String(jvm.getInputStream().readAllBytes(), UTF_8).strip();
    assertEquals(0, jvm.waitFor(), output);
    return output;
  }
}
