package dev.ferry.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A fresh JVM on the tests' class path, with none of the settings that Ferry reads. */
final class Jvm {
  /** What a JVM printed, on either stream, and how it ended. */
  record Outcome(int status, String output) {
    /** Returns the output of a JVM that must have ended well. */
    String success() {
      assertEquals(0, status, output);
      return output;
    }
  }

  private static final Pattern SETTINGS =
      Pattern.compile(
          "FERRY_BACKEND|JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|_JAVA_OPTIONS|(OMPI|MV2|MPI|SLURM)_.*");

  private final Path folder;
  private final ProcessBuilder process = new ProcessBuilder();
  private final List<String> classPath =
      new ArrayList<>(List.of(System.getProperty("java.class.path").split(File.pathSeparator)));

  /** A JVM that works in {@code folder}. */
  Jvm(Path folder) {
    this.folder = folder;
    process.environment().keySet().removeIf(SETTINGS.asMatchPredicate());
    options(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "--enable-native-access=ALL-UNNAMED",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Xmx256m");
  }

  Jvm options(String... options) {
    process.command().addAll(List.of(options));
    return this;
  }

  Jvm variable(String name, String value) {
    process.environment().put(name, value);
    return this;
  }

  /** Puts a resource before all others on the class path. */
  Jvm resource(String name, String text) throws IOException {
    Path root = Files.createTempDirectory(folder, "resources");
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text);
    classPath.addFirst(root.toString());
    return this;
  }

  /** Takes the jar that holds {@code type} off the class path. */
  Jvm without(Class<?> type) throws URISyntaxException {
    Path jar = Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    assertTrue(classPath.removeIf(entry -> Path.of(entry).equals(jar)), jar::toString);
    return this;
  }

  /** Runs {@code main}, and ends it if the test's time limit interrupts the wait. */
  Outcome run(Class<?> main, String... arguments) throws IOException, InterruptedException {
    options("-cp", String.join(File.pathSeparator, classPath), main.getName());
    options(arguments);
    Path log = Files.createTempFile(folder, "output", ".txt");
    Process jvm =
        process
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      return new Outcome(jvm.waitFor(), Files.readString(log).strip());
    } finally {
      jvm.destroyForcibly();
    }
  }
}
