package dev.ferry.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.Gson;
import dev.ferry.system.programs.Churn;
import dev.ferry.system.programs.Cycles;
import dev.ferry.system.programs.Footprint;
import dev.ferry.system.programs.Forgetful;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.fork.Transcript;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Long lives in a 256 MiB heap leave a process as they found it (MEM-3, LIFE-5). */
@Tag("seeded")
class EnduranceTest {
  private @TempDir Path folder;

  @ParameterizedTest(name = "{0}, sharedMemory={1}")
  @CsvSource({
    "CPU, true, 1_000_000, 10_000_000, 3_000_000",
    "OPENCL, true, 100_000, 10_000_000, 1_500_000",
    "OPENCL, false, 100_000, 1_000_000, 700_000"
  })
  void mixedOperationsHoldNothingBack(
      Target target, String shared, int quick, int thorough, int soak) throws Exception {
    needs(target);
    String count = String.valueOf(Run.times(quick, thorough, soak));
    assertFlat(
        jvm()
            .options("-Dferry.opencl.sharedMemory=" + shared)
            .run(Churn.class, target.name(), count, String.valueOf(Run.SEED)));
  }

  @ParameterizedTest
  @EnumSource(names = {"CPU", "OPENCL", "CUDA"})
  void aThousandDevicesHoldNothingBack(Target target) throws Exception {
    needs(target);
    // A GPU takes a good part of a second to make each context.
    int cycles = target == Target.CUDA ? Run.times(50, 1_000, 100) : 1_000;
    assertFlat(jvm().run(Cycles.class, target.name(), String.valueOf(cycles)));
  }

  @Test
  void theMeasureSeesALeak() throws Exception {
    List<String> grown = grown(jvm().run(Cycles.class, "CPU", "500", "leak"));
    assertTrue(grown.contains("driver objects"), grown::toString);
    assertEquals(OS.LINUX.isCurrentOs(), grown.contains("resident memory"), grown::toString);
  }

  @ParameterizedTest
  @EnumSource(names = {"CPU", "OPENCL", "CUDA"})
  void aProgramThatForgetsCloseStillExits(Target target) throws Exception {
    Run.needs(target);
    String output = Jvm.fresh().in(folder).run(Forgetful.class, target.backend()).success();
    assertEquals(
        List.of("returning"),
        output.lines().filter(line -> !line.startsWith("CUDA stand-in: leaked")).toList());
  }

  private static void needs(Target target) {
    assumeTrue(
        target == Target.CPU || Run.THOROUGH, "It runs long. Add -Dferry.tck.thorough=true.");
    Run.needs(target);
  }

  /** With the whole heap resident from the start, any growth is outside it. */
  private Jvm jvm() {
    return Jvm.fresh().in(folder).options("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch");
  }

  private static void assertFlat(Transcript run) {
    assertEquals(List.of(), grown(run), "seed " + Run.SEED + "\n" + run.output());
  }

  private static List<String> grown(Transcript run) {
    List<Footprint> samples =
        run.success()
            .lines()
            .filter(line -> line.startsWith("{"))
            .map(line -> new Gson().fromJson(line, Footprint.class))
            .toList();
    assertEquals(10, samples.size(), run.output());
    Map<String, Boolean> grew =
        Map.of(
            "heap", growth(samples, Footprint::heapBytes) > 2 << 20,
            "resident memory", growth(samples, Footprint::residentBytes) > 24 << 20,
            "threads", growth(samples, Footprint::threads) > 8,
            "driver objects", growth(samples, Footprint::driverObjects) > 200);
    return grew.keySet().stream().filter(grew::get).toList();
  }

  /** Work in flight comes and goes, so this is the least of the late less the most of the early. */
  private static long growth(List<Footprint> samples, ToLongFunction<Footprint> figure) {
    return samples.subList(7, 10).stream().mapToLong(figure).min().orElseThrow()
        - samples.subList(0, 3).stream().mapToLong(figure).max().orElseThrow();
  }
}
