package dev.ferry.backend.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.backend.opencl.probe.Probe;
import dev.ferry.tck.fork.Jvm;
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
import org.jocl.LibUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What a fresh JVM finds, prints and leaves behind. */
class LoadingTest {
  private static final String NVIDIA = "libnvidia-opencl.so.1";

  private @TempDir Path temp;

  @BeforeEach
  void needsADriver() {
    Installed.hardware();
  }

  @Test
  void eightJvmsStartOnOneEmptyTempFolderAndLeaveItEmpty() throws Exception {
    Callable<String> start = () -> probe(jvm(temp));
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Future<String> output : threads.invokeAll(Collections.nCopies(8, start))) {
        assertEquals("opencl: usable", output.get());
      }
    }
    assertEquals(List.of(), List.of(temp.toFile().list()));
  }

  @Test
  void aFileWithJoclsNameInTheTempFolderIsNotLoaded() throws Exception {
    String name = LibUtils.createLibraryFileName(LibUtils.createPlatformLibraryName("JOCL_2_0_6"));
    Files.writeString(temp.resolve(name), "half written");
    assertEquals("opencl: usable", probe(jvm(temp)));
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
    Jvm jvm =
        jvm(temp)
            .withoutNativeAccess()
            .options(
                "--enable-native-access=dev.ferry.backend.opencl,jocl",
                "--module-path",
                paths.get(false),
                "--add-modules",
                "dev.ferry",
                "-cp",
                paths.get(true));
    assertEquals("opencl: usable", probe(jvm));
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "only Linux's loader reads OCL_ICD_VENDORS")
  void withNoDriverTheReasonIsOneLineWithTheInstallCommand() throws Exception {
    assumeTrue(System.getenv("OCL_ICD_FILENAMES") == null, "OCL_ICD_FILENAMES adds drivers");
    assumeFalse(Installed.hasLibrary(NVIDIA), "with NVIDIA's library, the advice is another");
    assertEquals(
        "opencl: no OpenCL driver is installed. Install your GPU's OpenCL driver, or PoCL for the CPU: apt-get install pocl-opencl-icd.",
        probe(jvm(temp).variable("OCL_ICD_VENDORS", temp + "/")));
    assertEquals(List.of(), List.of(temp.toFile().list()));
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "only Linux's loader reads ICD files")
  void nvidiasLibraryWithoutItsIcdFileIsPointedOut() throws Exception {
    assumeTrue(System.getenv("OCL_ICD_FILENAMES") == null, "OCL_ICD_FILENAMES adds drivers");
    Path anyLibrary = Path.of(System.getProperty("java.home"), "lib", "libsyslookup.so");
    Files.copy(anyLibrary, temp.resolve(NVIDIA));
    Jvm jvm = jvm(temp).variable("LD_LIBRARY_PATH", temp.toString());
    String advice = "Write the line libnvidia-opencl.so.1 into /etc/OpenCL/vendors/nvidia.icd";

    String output = probe(jvm.variable("OCL_ICD_VENDORS", temp + "/"));
    assertTrue(output.startsWith("opencl: no OpenCL driver") && output.contains(advice), output);

    Files.writeString(temp.resolve("nvidia.icd"), NVIDIA + "\n");
    output = probe(jvm);
    assertFalse(output.contains(advice), output);
  }

  @Test
  void anUnusableTempFolderIsNamed() throws Exception {
    Path file = Files.createFile(temp.resolve("file"));
    String output = probe(jvm(file));
    assertTrue(
        output.endsWith(
            "opencl: JOCL cannot be unpacked into the temp folder '%s'. Set -Djava.io.tmpdir to a writable folder."
                .formatted(file)),
        output);
  }

  @Test
  void deniedNativeAccessNamesTheFlag() throws Exception {
    assertEquals(
        "opencl: it has no native access. Start Java with --enable-native-access=ALL-UNNAMED.",
        probe(jvm(temp).withoutNativeAccess().options("--illegal-native-access=deny")));
  }

  private static Jvm jvm(Path temp) {
    return Jvm.fresh().options("-Xmx64m", "-Djava.io.tmpdir=" + temp);
  }

  private static String probe(Jvm jvm) throws IOException, InterruptedException {
    return jvm.run(Probe.class).success();
  }
}
