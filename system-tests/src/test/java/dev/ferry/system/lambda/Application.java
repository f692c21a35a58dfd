package dev.ferry.system.lambda;

import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.fork.Transcript;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A user's program with lambda kernels, for the tests that start it in one way or another. */
final class Application {
  static final String MAIN = "app.Main";

  /** What it prints. */
  static final String OUTPUT = "Best[value=27.0, at=6] 147.0";

  /** It has a captured local, a helper in another class, and a private record as a result. */
  static final String SOURCE =
      """
      package app;

      import dev.ferry.*;

      public class Main {
        private record Best(float value, long at) {}

        public static void main(String[] arguments) {
          try (Device device = Ferry.open(arguments.length == 0 ? "cpu" : arguments[0]);
              DeviceArray<Float> x = device.allocate(DataType.FLOAT32, 8)) {
            Stream stream = device.defaultStream();
            float scale = "abc".length();
            stream.forEach(8, i -> x.set(i, scale * Shape.height(i)));
            Best best = stream.reduce(8, i -> new Best(x.get(i), i), new Best(0, -1),
                (p, q) -> q.value() > p.value() ? q : p);
            System.out.println(best + " " + stream.sum(8, i -> x.get(i)).doubleValue());
          }
        }
      }

      class Shape {
        static float height(long i) {
          return i < 7 ? i + 3 : i;
        }
      }
      """;

  /** Ferry with the cpu backend alone, and what that needs. */
  static final List<Path> LIBRARIES =
      Stream.of(
              "dev.ferry.Ferry",
              "dev.ferry.compiler.ir.Program",
              "dev.ferry.runtime.lambda.Target",
              "dev.ferry.backend.cpu.CpuBackend",
              "com.google.common.base.Splitter",
              "com.google.gson.Gson",
              "com.google.common.util.concurrent.internal.InternalFutureFailureAccess")
          .map(Application::home)
          .toList();

  private Application() {}

  private static Path home(String className) {
    try {
      return Path.of(
          Class.forName(className).getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (ClassNotFoundException | URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns a class path or module path of {@code first}, then {@link #LIBRARIES}. */
  static String path(Path... first) {
    return Stream.concat(Stream.of(first), LIBRARIES.stream())
        .map(Path::toString)
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Compiles it into a new folder in {@code folder}, and returns that. */
  static Path compile(Path folder) throws IOException {
    Path classes = folder.resolve("classes");
    Javac.compile(classes, Map.of("app/Main", SOURCE));
    return classes;
  }

  /** Returns what {@code jvm} prints, given a main class, or an option that stands for one. */
  static String run(Jvm jvm, String main, String... arguments) throws Exception {
    return Transcript.of(jvm.process(main, List.of(arguments))).success();
  }
}
