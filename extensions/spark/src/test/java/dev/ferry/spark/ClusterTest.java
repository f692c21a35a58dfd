package dev.ferry.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.io.MoreFiles;
import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.fork.Transcript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Submits {@link ClusterJob} to a master, a worker and an executor on this machine. The worker says
 * that it has GPUs 1 and 3, for which cpu stands in. Ferry and the job travel as jars.
 */
@EnabledOnOs(OS.LINUX)
@EnabledIfSystemProperty(named = "ferry.tck.thorough", matches = "true")
class ClusterTest {
  @TempDir Path home;

  /** JUnit would warn of each link that leads out of its folder. */
  @AfterEach
  void removeLinks() throws IOException {
    MoreFiles.deleteRecursively(home.resolve("jars"));
  }

  @Test
  @Timeout(300)
  void tasksGetTheirAssignedDevicesAndRetriesGetSoundOnes() throws Exception {
    Path seen = home.resolve("seen.txt");
    List<String> ferry = new ArrayList<>();
    Jvm driver =
        Jvm.fresh()
            .in(home)
            .variables(
                Map.of(
                    "JAVA_HOME", System.getProperty("java.home"),
                    "SPARK_HOME", home.toString(),
                    "SPARK_SCALA_VERSION", "2.13",
                    "SPARK_LOCAL_IP", "127.0.0.1",
                    "SPARK_LOCAL_HOSTNAME", "127.0.0.1"))
            .classPath(
                path -> {
                  path.stream().distinct().filter(ClusterTest::isFerrys).forEach(ferry::add);
                  path.removeAll(ferry);
                  install(path);
                });
    List<String> arguments = new ArrayList<>(List.of("--master", "local-cluster[1,2,1024]"));
    LocalSpark.LOOPBACK.forEach(
        (key, value) -> arguments.addAll(List.of("--conf", key + "=" + value)));
    for (String setting :
        List.of(
            "spark.worker.resource.gpu.amount=2",
            "spark.worker.resource.gpu.discoveryScript=" + discoveryScript(),
            "spark.executor.resource.gpu.amount=2",
            "spark.task.resource.gpu.amount=1",
            "spark.sql.shuffle.partitions=1",
            "spark.log.level=WARN",
            "spark.executor.extraJavaOptions=--enable-native-access=ALL-UNNAMED"
                + " -XX:TieredStopAtLevel=1 -Dferry.backend=cpu -Dferry.cpu.devices=4")) {
      arguments.addAll(List.of("--conf", setting));
    }
    // With a backend that can find a GPU, what "auto" selects would depend on the machine.
    ferry.removeIf(entry -> entry.matches(".*backend-(cuda|opencl).*"));
    List<String> jars = ferry.stream().map(this::asJar).toList();
    String job =
        asJar(
            Path.of(ClusterJob.class.getProtectionDomain().getCodeSource().getLocation().toURI())
                .toString());
    arguments.addAll(List.of("--jars", String.join(",", jars)));
    arguments.addAll(List.of("--class", ClusterJob.class.getName(), job, seen.toString()));

    Transcript.of(driver.process("org.apache.spark.deploy.SparkSubmit", arguments)).success();

    List<String> lines = Files.readAllLines(seen);
    assertEnds(Long.parseLong(lines.getFirst()));
    String both = "[1 on cpu:1 with 0 bytes, 3 on cpu:3 with 0 bytes]";
    assertEquals(
        List.of(
            "assigned " + both, "retried [1000,999000]", "afterwards " + both, "copies of Ferry 1"),
        lines.subList(1, 5));
    assertTrue(lines.get(5).contains("but Ferry finds no GPU on this executor"), lines.get(5));
  }

  private static boolean isFerrys(String entry) {
    Path path = Path.of(entry);
    return Files.isDirectory(path) || path.getFileName().toString().startsWith("ferry-");
  }

  /** Makes the least that Spark's launcher accepts as an installation. */
  private void install(List<String> jars) {
    try {
      Files.createFile(home.resolve("RELEASE"));
      Path folder = Files.createDirectory(home.resolve("jars"));
      for (int i = 0; i < jars.size(); i++) {
        Path jar = Path.of(jars.get(i));
        Files.createSymbolicLink(folder.resolve(i + "-" + jar.getFileName()), jar);
      }
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private Path discoveryScript() throws IOException {
    Path script =
        Files.writeString(
            home.resolve("gpus.sh"),
            """
            #!/bin/sh
            echo '{"name": "gpu", "addresses": ["1", "3"]}'
            """);
    return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
  }

  private String asJar(String entry) {
    if (!Files.isDirectory(Path.of(entry))) {
      return entry;
    }
    Path jar = home.resolve("classes-" + Integer.toHexString(entry.hashCode()) + ".jar");
    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
    if (!Files.exists(jar)) {
      assertEquals(0, tool.run(System.out, System.err, "cf", jar.toString(), "-C", entry, "."));
    }
    return jar.toString();
  }

  private static void assertEnds(long executor) throws Exception {
    for (ProcessHandle process : ProcessHandle.of(executor).stream().toList()) {
      try {
        process.onExit().get(30, TimeUnit.SECONDS);
      } finally {
        process.destroyForcibly();
      }
    }
  }
}
