package dev.ferry.tck.fork;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** How to start another JVM on this one's classes. The kit, the command and all tests use it. */
public final class Jvm {
  /** What would place the new process, select for it, or make its JVM print. */
  private static final Pattern SETTINGS =
      Pattern.compile(
          "(OMPI|MV2|MPI|SLURM)_.*|FERRY_(?!.*STAND_IN|.*DUMP).*|(JAVA_TOOL|_JAVA|JDK_JAVA)_OPTIONS");

  private static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

  private final ProcessBuilder process = new ProcessBuilder();
  private final List<String> wrapper = new ArrayList<>();
  private final List<String> classPath = ownClassPath();
  private final List<String> options = new ArrayList<>();

  private Jvm() {}

  /** Returns a JVM that starts quickly, has native access, and inherits no setting of Ferry's. */
  public static Jvm fresh() {
    Jvm jvm = new Jvm();
    jvm.process.environment().keySet().removeIf(SETTINGS.asMatchPredicate());
    return jvm.options(
        NATIVE_ACCESS, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData");
  }

  /** Returns a JVM with this one's environment and options, which override {@code defaults}. */
  public static Jvm likeThisOne(String... defaults) {
    Jvm jvm = new Jvm().options(defaults);
    jvm.options.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    return jvm;
  }

  /** Adds options. Of two that set one thing the later wins, so {@code -cp} replaces the path. */
  public Jvm options(String... more) {
    options.addAll(List.of(more));
    return this;
  }

  /** Takes back the native access that {@link #fresh} grants. */
  public Jvm withoutNativeAccess() {
    options.remove(NATIVE_ACCESS);
    return this;
  }

  /** Sets an environment variable. */
  public Jvm variable(String name, String value) {
    return variables(Map.of(name, value));
  }

  /** Sets environment variables. */
  public Jvm variables(Map<String, String> variables) {
    process.environment().putAll(variables);
    return this;
  }

  /** Lets {@code edit} change the entries of the class path. */
  public Jvm classPath(Consumer<List<String>> edit) {
    edit.accept(classPath);
    return this;
  }

  /** Sets the working directory. */
  public Jvm in(Path folder) {
    process.directory(folder.toFile());
    return this;
  }

  /** Puts a command, such as {@code mpirun -n 4}, before {@code java}. */
  public Jvm under(String... command) {
    wrapper.addAll(List.of(command));
    return this;
  }

  /** Returns the process that runs {@code mainClass}, for a caller that handles its streams. */
  public ProcessBuilder process(String mainClass, List<String> arguments) {
    List<String> command = new ArrayList<>(wrapper);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath)));
    command.addAll(options);
    command.add(mainClass);
    command.addAll(arguments);
    return process.command(command);
  }

  /** Runs {@code main} to its end. What it prints on either stream is the transcript's output. */
  public Transcript run(Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    return Transcript.of(process(main.getName(), List.of(arguments)).redirectErrorStream(true));
  }

  /** Returns every place from which this JVM may have loaded Ferry. */
  private static List<String> ownClassPath() {
    Splitter entries = Splitter.on(File.pathSeparator).omitEmptyStrings();
    List<String> path =
        new ArrayList<>(entries.splitToList(System.getProperty("java.class.path", "")));
    for (String modules : entries.split(System.getProperty("jdk.module.path", ""))) {
      path.add(modules);
      path.add(modules + File.separator + "*");
    }
    if (Jvm.class.getClassLoader() instanceof URLClassLoader loader) {
      Arrays.stream(loader.getURLs())
          .forEach(url -> path.add(Path.of(URI.create(url.toString())).toString()));
    }
    path.replaceAll(entry -> new File(entry).getAbsolutePath());
    return path;
  }
}
