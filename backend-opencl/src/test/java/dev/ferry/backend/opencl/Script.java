package dev.ferry.backend.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** What a program printed, and how it ended, in a JVM under {@code scripts/with-opencl}. */
record Script(int status, String output) {
  /** Runs {@code main}. The test is skipped if the runtime is absent, unless OpenCL is required. */
  static Script run(
      String runtime, Map<String, String> environment, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(
            "../scripts/with-opencl",
            runtime,
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            main.getName());
    builder.command().addAll(List.of(arguments));
    builder.environment().putAll(environment);
    Path log = Files.createTempFile("ferry-opencl", ".log");
    Process script = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      boolean ended = script.waitFor(10, TimeUnit.MINUTES);
      String output = new String(Files.readAllBytes(log), UTF_8);
      assumeFalse(output.contains(" with: apt-get install") && !Installed.isRequired(), output);
      return ended ? new Script(script.exitValue(), output) : new Script(-1, "Hung: " + output);
    } finally {
      script.descendants().forEach(ProcessHandle::destroyForcibly);
      Files.delete(log);
    }
  }
}
