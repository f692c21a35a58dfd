package dev.ferry.system.lambda;

import static org.junit.jupiter.api.Assertions.assertNull;

import dev.ferry.Device;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.lambda.Trial;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Compiled code is kept no longer than its classes, and is never used for other code. */
class CacheTest {
  private @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"CPU", "OPENCL", "CUDA"})
  void openDeviceKeepsNoClassLoaderAlive(Target target) throws Exception {
    Devices.assumeTimeToCompile(target);
    String members =
        """
        record Span(long low, long high) {}
        static class Odd extends RuntimeException { Odd(String text) { super(text); } }
        static long bias = 3;
        long factor = 5;
        """;
    String statements =
        """
        DeviceArray<Long> x = trial.noise(INT64, 9);
        Term1<Long> term = i -> x.get(i) * factor + bias;
        trial.result("It", stream.reduce(9, i -> {
          if (x.get(i) == 12345) throw new Odd("at " + i);
          return new Span(term.at(i), i);
        }, new Span(0, 0), (p, q) -> new Span(p.low() + q.low(), q.high())));
        """;
    Javac.compile(folder, Map.of("Plugin", Javac.stepsSource("Plugin", members, statements)));
    try (Device device = Devices.open(target)) {
      WeakReference<ClassLoader> loader = runAndForget(device, folder);
      // A cleaner may have to run between two collections.
      for (int round = 0; round < 20 && !loader.refersTo(null); round++) {
        System.gc();
      }
      assertNull(loader.get());
    }
  }

  private static WeakReference<ClassLoader> runAndForget(Device device, Path classes)
      throws Exception {
    try (URLClassLoader loader = Javac.loader(classes)) {
      Trial.compare(device, Run.SEED, Javac.steps(loader, "Plugin"));
      return new WeakReference<>(loader);
    }
  }

  @Test
  void classesOfOneNameInTwoLoadersAreTwoKernels() throws Exception {
    try (Device device = Devices.open(Target.CPU)) {
      for (int factor : new int[] {2, 3}) {
        String source =
            Javac.stepsSource(
                "Plugin",
                "static class Scale { static long of(long v) { return v * " + factor + "; } }",
                "var x = trial.noise(INT64, 9); stream.forEach(9, i -> x.set(i, Scale.of(i)));");
        Path classes = folder.resolve("version" + factor);
        Javac.compile(classes, Map.of("Plugin", source));
        runAndForget(device, classes);
      }
    }
  }

  @Test
  void oneLambdaFollowsWhatItCaptures() throws Exception {
    String members =
        """
        interface Rule extends java.io.Serializable { long of(long v); }
        record Add(long amount) implements Rule { public long of(long v) { return v + amount; } }
        record Mul(long amount) implements Rule { public long of(long v) { return v * amount; } }
        static Rule rule;
        static <T> void move(Stream stream, DeviceArray<T> from, DeviceArray<T> to) {
          stream.forEach(to.length(), i -> to.set(i, from.get(i)));
        }
        static void two(Stream stream, DeviceArray<Long> a, DeviceArray<Long> b) {
          stream.forEach(9, i -> { long v = a.get(i); b.set(i, v + 1); b.set(i, a.get(i) * 2); });
        }
        """;
    String statements =
        """
        var x = trial.noise(INT64, 9);
        for (Rule next : new Rule[] {new Add(3), new Mul(3), new Add(4), v -> ~v, Math::abs}) {
          rule = next;
          stream.forEach(9, i -> x.set(i, rule.of(x.get(i))));
        }
        move(stream, trial.noise(INT8, 9), trial.noise(INT8, 9));
        move(stream, trial.noise(FLOAT64, 9), trial.noise(FLOAT64, 9));
        move(stream, trial.noise(FLOAT64, 18).slice(0, 0, 18, 2), trial.noise(FLOAT64, 9));
        move(stream, trial.noise(COMPLEX64, 9), trial.noise(COMPLEX64, 9));
        var y = trial.noise(INT64, 9);
        two(stream, x, y);
        two(stream, x, x);
        two(stream, y, y.subBuffer(0, 9));
        two(stream, y, trial.noise(INT64, 9));
        """;
    Javac.compile(folder, Map.of("Plugin", Javac.stepsSource("Plugin", members, statements)));
    try (Device device = Devices.open(Target.CPU)) {
      runAndForget(device, folder);
    }
  }
}
