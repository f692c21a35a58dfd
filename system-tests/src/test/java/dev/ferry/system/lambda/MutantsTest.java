package dev.ferry.system.lambda;

import static dev.ferry.tck.rig.Expectations.assertMentions;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.system.Run;
import dev.ferry.system.lambda.RandomKernel.Style;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.lambda.Trial;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A random kernel with one line of unsupported Java is refused with that line, in the same words on
 * every backend (LAMBDA-3).
 */
@Tag("seeded")
class MutantsTest {
  private static final List<String> MUTATIONS =
      List.of(
          "h += table[(int) h & 1];",
          "table[0] = h;",
          "h += host.get(h & 1);",
          "total = h;",
          "state.value += h;",
          "h += (\"h is \" + h).length();",
          "h += \"ab\".charAt((int) h & 1);",
          "h += Long.toString(h).hashCode();",
          "h += new StringBuilder().append(h).length();",
          "h += ((h & 1) == 0 ? ROW_MAJOR : COLUMN_MAJOR).ordinal();",
          "h += new State().value;",
          "h += new Object().hashCode();",
          "try { h = 9 / h; } catch (ArithmeticException e) { h = 1; }",
          "try { h = 9 / h; } finally { h++; }",
          "synchronized (state) { h++; }",
          "h += halved(h);",
          "h += even(h & 7) ? 1 : 0;",
          "{ Long[] boxes = {h, -h}; h += boxes[(int) h & 1]; }",
          "{ long[][] rows = {{h}, {1, 2}}; h += rows[(int) h & 1][0]; }",
          "{ int[] sized = new int[((int) h & 3) + 1]; h += sized[0] + sized.length; }",
          "h += shared.subBuffer(h & 1, 1).get(0);",
          "shared.device().synchronize();",
          "h += opaque.applyAsLong(h);",
          "h += System.nanoTime();",
          "h += (long) (Math.random() * 9);",
          "System.out.println(h);",
          "h += java.util.List.of(h, 1L).get((int) h & 1);",
          "h += java.util.stream.LongStream.range(0, h & 3).sum();",
          "h += java.math.BigInteger.valueOf(h).bitLength();",
          "h += outside(h);");

  /** The line is counted only when plain Java runs the twin that has this in its place. */
  private static final String MARK = "reached = true;";

  private static final String MEMBERS =
      """
      public static boolean reached;
      static long total;
      static long[] table = {1, 2};
      static HostArray<Long> host = HostArray.of(table);
      static DeviceArray<Long> shared;
      static class State { long value; }
      static State state = new State();
      static java.util.function.LongUnaryOperator opaque = v -> v + 1;
      static long halved(long v) { return v < 2 ? v : halved(v / 2); }
      static boolean even(long v) { return v == 0 || odd(v - 1); }
      static boolean odd(long v) { return v != 0 && even(v - 1); }
      static native long outside(long v);
      """;

  private record Mutant(String name, String source, int line) {
    /** Returns one statement's line in one random kernel, with {@code statement} put there. */
    static Mutant of(String name, long seed, String statement) {
      List<String> lines =
          new ArrayList<>(RandomKernel.source(name, seed, Style.TANGLED, MEMBERS).lines().toList());
      int[] gaps =
          IntStream.range(0, lines.size())
              .filter(k -> lines.get(k).equals(RandomKernel.GAP))
              .toArray();
      int at = gaps[new SplittableRandom(seed).nextInt(gaps.length)];
      lines.set(at, statement);
      lines.replaceAll(
          line ->
              line.startsWith("Stream stream") ? line + " shared = trial.noise(INT64, 2);" : line);
      return new Mutant(name, String.join("\n", lines), at + 1);
    }
  }

  private static final List<Mutant> MUTANTS = new ArrayList<>();
  private static @TempDir Path folder;

  /** Code that no item can reach need not be refused, so only lines that some item runs count. */
  @BeforeAll
  static void writeMutants() throws IOException, ReflectiveOperationException {
    RandomGenerator random = new SplittableRandom(Run.SEED);
    long[] seeds = random.longs(MUTATIONS.size() * Run.times(1, 2, 2) * 2L).toArray();
    Map<String, String> sources = new HashMap<>();
    for (int k = 0; k < seeds.length; k++) {
      sources.put("Marked" + k, Mutant.of("Marked" + k, seeds[k], MARK).source());
    }
    Javac.compile(folder, sources);
    sources.clear();
    try (URLClassLoader loader = Javac.loader(folder)) {
      for (int k = 0; k < seeds.length && MUTANTS.size() < seeds.length / 2; k++) {
        Trial.inPlainJava(Run.SEED, Javac.steps(loader, "Marked" + k));
        if (loader.loadClass("Marked" + k).getField("reached").getBoolean(null)) {
          String statement = MUTATIONS.get(MUTANTS.size() % MUTATIONS.size());
          MUTANTS.add(Mutant.of("Mutant" + k, seeds[k], statement));
          sources.put("Mutant" + k, MUTANTS.getLast().source());
        }
      }
    }
    assertTrue(MUTANTS.size() >= seeds.length / 4, "Too few of the marks were reached");
    Javac.compile(folder, sources);
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "CUDA"})
  void backendRefusesInTheWordsOfCpu(Target target) throws IOException {
    try (URLClassLoader loader = Javac.loader(folder);
        Device device = Devices.open(target);
        Device cpu = Devices.open(Target.CPU)) {
      assertAll(
          MUTANTS.stream()
              .map(
                  mutant ->
                      () ->
                          assertEquals(
                              refusal(cpu, loader, mutant), refusal(device, loader, mutant))));
    }
  }

  @Test
  void refusalNamesTheLine() throws IOException {
    try (URLClassLoader loader = Javac.loader(folder);
        Device cpu = Devices.open(Target.CPU)) {
      assertAll(
          MUTANTS.stream()
              .map(
                  mutant ->
                      () ->
                          assertMentions(
                              refusal(cpu, loader, mutant),
                              mutant.name() + ".java:" + mutant.line())));
    }
  }

  private static String refusal(Device device, ClassLoader loader, Mutant mutant)
      throws ReflectiveOperationException {
    Consumer<Trial> steps = Javac.steps(loader, mutant.name());
    String statement = mutant.source().lines().toList().get(mutant.line() - 1);
    return assertThrowsExactly(
            IllegalArgumentException.class,
            () -> Trial.on(device, Run.SEED, steps),
            "Seed " + Run.SEED + ", " + mutant.name() + ": " + statement)
        .getMessage();
  }
}
