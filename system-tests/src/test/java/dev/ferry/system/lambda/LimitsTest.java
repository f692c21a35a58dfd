package dev.ferry.system.lambda;

import static dev.ferry.tck.rig.Expectations.assertMentions;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;

import dev.ferry.Device;
import dev.ferry.compiler.ir.Program;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.lambda.Trial;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A kernel that is too large is refused, naming the limit, and one at the limits runs. */
class LimitsTest {
  private static final String X = "DeviceArray<Long> x = trial.noise(INT64, 9);\n";

  private @TempDir Path folder;

  /** Returns {@code format} of each number below {@code count} and of the next, joined. */
  private static String repeated(int count, String format) {
    return IntStream.range(0, count).mapToObj(k -> format.formatted(k, k + 1)).collect(joining());
  }

  /** The arrays, numbers and bytes of local arrays that it has are as given. */
  private static String kernel(int arrays, int scalars, int localBytes) {
    return Javac.stepsSource(
        "Large",
        repeated(scalars, "long s%s = %s;\n"),
        X
            + repeated(arrays - 1, "DeviceArray<Long> a%s = trial.noise(INT64, 9, 2, 3);\n")
            + "stream.forEach(9, i -> {\nlong h = x.get(i);\n"
            + repeated(scalars, "h = h * 3 + s%s;\n")
            + repeated(arrays - 1, "h ^= a%s.get(i, 1, 2);\n")
            + "int[] local = new int[%s];\n".formatted(Math.ceilDiv(localBytes, Integer.BYTES))
            + "local[(int) (h >>> 33) % local.length] = 1;\n"
            + "x.set(i, h + local[(int) (h >>> 34) % local.length]);\n});");
  }

  @ParameterizedTest
  @EnumSource(names = {"CPU", "OPENCL", "CUDA"})
  void kernelAtTheLimitsRuns(Target target) throws Exception {
    Devices.assumeTimeToCompile(target);
    String source = kernel(Program.MAX_ARRAYS, Program.MAX_SCALARS, Program.MAX_LOCAL_BYTES);
    Javac.compile(folder, Map.of("Large", source));
    try (URLClassLoader loader = Javac.loader(folder);
        Device device = Devices.open(target)) {
      Trial.compare(device, Run.SEED, Javac.steps(loader, "Large"));
    }
  }

  @Test
  void oneArrayTooMany() throws Exception {
    assertRefused(kernel(Program.MAX_ARRAYS + 1, 1, 8), Program.MAX_ARRAYS);
  }

  @Test
  void oneNumberTooMany() throws Exception {
    assertRefused(kernel(1, Program.MAX_SCALARS + 1, 8), Program.MAX_SCALARS);
  }

  @ParameterizedTest
  @ValueSource(ints = {Program.MAX_LOCAL_BYTES + 1, Integer.MAX_VALUE})
  void localArrayTooLong(int bytes) throws Exception {
    assertRefused(kernel(1, 1, bytes), Program.MAX_LOCAL_BYTES);
  }

  @Test
  void methodTooLong() throws Exception {
    String steps = repeated(Program.MAX_FUNCTION_SIZE / 2, "h = h * h + (h >>> 9);\n");
    assertRefused(
        Javac.stepsSource(
            "Large",
            "",
            X + "stream.forEach(9, i -> { long h = x.get(i);" + steps + "x.set(i, h); });"),
        Program.MAX_FUNCTION_SIZE);
  }

  /** Inlining them all would take 2^40 steps, so a late check shows as a hang. */
  @Test
  void helpersThatDoubleAtEachLevel() throws Exception {
    String helpers =
        repeated(40, "static void f%s(DeviceArray<Long> x, long i) { f%s(x, i); f%2$s(x, i); }\n")
            + "static void f40(DeviceArray<Long> x, long i) { x.set(i, x.get(i) * 3 + 1); }";
    assertRefused(
        Javac.stepsSource("Large", helpers, X + "stream.forEach(9, i -> f0(x, i));"),
        Program.MAX_FUNCTION_SIZE);
  }

  private void assertRefused(String source, int limit) throws Exception {
    Javac.compile(folder, Map.of("Large", source));
    try (URLClassLoader loader = Javac.loader(folder);
        Device device = Devices.open(Target.CPU)) {
      Consumer<Trial> steps = Javac.steps(loader, "Large");
      String message =
          assertThrowsExactly(IllegalArgumentException.class, () -> Trial.on(device, 1, steps))
              .getMessage();
      assertMentions(message.replace(",", ""), "Large.java:", limit);
    }
  }
}
