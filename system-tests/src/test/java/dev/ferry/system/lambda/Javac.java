package dev.ferry.system.lambda;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.tck.lambda.Trial;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.spi.ToolProvider;

/** Compiles source code in this JVM, and loads it. */
final class Javac {
  static final String CLASS_PATH = System.getProperty("java.class.path");

  private Javac() {}

  /** Writes {@code sources}, by path without ".java", to {@code folder}, and their classes too. */
  static void compile(Path folder, Map<String, String> sources, String... options)
      throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-nowarn", "-d", folder + ""));
    arguments.addAll(
        options.length > 0
            ? List.of(options)
            : List.of("-cp", folder + File.pathSeparator + CLASS_PATH));
    for (Map.Entry<String, String> source : sources.entrySet()) {
      Path file = folder.resolve(source.getKey() + ".java");
      Files.createDirectories(file.getParent());
      arguments.add(Files.writeString(file, source.getValue()).toString());
    }
    run("javac", arguments.toArray(String[]::new));
  }

  /** Runs one of the JDK's tools, which must succeed. */
  static void run(String tool, String... arguments) {
    StringWriter log = new StringWriter();
    PrintWriter writer = new PrintWriter(log, true);
    assertEquals(
        0,
        ToolProvider.findFirst(tool).orElseThrow().run(writer, writer, arguments),
        log::toString);
  }

  static URLClassLoader loader(Path folder) throws IOException {
    return new URLClassLoader(new URL[] {folder.toUri().toURL()}, Javac.class.getClassLoader());
  }

  /** Returns a new instance of a class that is a {@code Consumer<Trial>}. */
  @SuppressWarnings("unchecked") // The callers wrote the class.
  static Consumer<Trial> steps(ClassLoader loader, String name)
      throws ReflectiveOperationException {
    return (Consumer<Trial>) loader.loadClass(name).getConstructor().newInstance();
  }

  /** Returns a {@code Consumer<Trial>} with {@code members}, that runs {@code statements}. */
  static String stepsSource(String name, String members, String statements) {
    return """
    import static dev.ferry.DataType.*;
    import static dev.ferry.Layout.*;
    import dev.ferry.*;
    import dev.ferry.tck.lambda.Trial;
    public class %s implements java.util.function.Consumer<Trial> {
    %s
    public void accept(Trial trial) {
    Stream stream = trial.stream();
    %s
    }
    }
    """
        .formatted(name, members, statements);
  }
}
