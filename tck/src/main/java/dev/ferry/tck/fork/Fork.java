package dev.ferry.tck.fork;

import com.google.common.base.Splitter;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Runs {@link Applicant} in a new JVM. */
public final class Fork {
  /** What would place the new process, select for it, or make its JVM print. */
  private static final Pattern INHERITED =
      Pattern.compile("(OMPI|MV2|MPI|SLURM|FERRY)_.*|(JAVA_TOOL|_JAVA|JDK_JAVA)_OPTIONS");

  private Fork() {}

  /** Returns each line that it printed, on either stream. */
  public static List<String> run(
      Map<String, String> environment, List<String> options, String... requests)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xlog:disable"));
    command.addAll(options);
    command.add(Applicant.class.getName());
    command.addAll(List.of(requests));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().keySet().removeIf(INHERITED.asMatchPredicate());
    builder.environment().putAll(environment);
    builder.environment().put("CLASSPATH", String.join(File.pathSeparator, classPath()));
    Process process = builder.start();
    try (BufferedReader output = process.inputReader()) {
      // The few lines fit the pipe, and this wait, unlike a read, ends at the time limit.
      process.waitFor();
      return output.lines().toList();
    } finally {
      process.destroyForcibly();
    }
  }

  /** Returns every place from which this JVM may have loaded Ferry. */
  private static List<String> classPath() {
    Splitter entries = Splitter.on(File.pathSeparator).omitEmptyStrings();
    List<String> path =
        new ArrayList<>(entries.splitToList(System.getProperty("java.class.path", "")));
    for (String modules : entries.split(System.getProperty("jdk.module.path", ""))) {
      path.add(modules);
      path.add(modules + File.separator + "*");
    }
    if (Fork.class.getClassLoader() instanceof URLClassLoader loader) {
      Arrays.stream(loader.getURLs())
          .forEach(url -> path.add(Path.of(URI.create(url.toString())).toString()));
    }
    return path;
  }
}
