package dev.ferry.backend.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Another JVM, for what can happen only once in a process. */
record Fork(Process process) {
  static final String CLASS_PATH = System.getProperty("java.class.path");

  static Fork start(
      Map<String, String> environment, List<String> options, Class<?> main, String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.addAll(List.of("-Xcheck:jni", "--enable-native-access=ALL-UNNAMED", "-cp", CLASS_PATH));
    command.addAll(options);
    command.add(main.getName());
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    return new Fork(builder.start());
  }

  /** Returns the entries of the class path in which {@code pattern} occurs. */
  static String entries(String pattern) {
    return Stream.of(CLASS_PATH.split(File.pathSeparator))
        .filter(entry -> entry.replace('\\', '/').matches(".*(" + pattern + ").*"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Returns all that it printed, once it has ended well. */
  List<String> lines() throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), output);
    return output.lines().toList();
  }
}
