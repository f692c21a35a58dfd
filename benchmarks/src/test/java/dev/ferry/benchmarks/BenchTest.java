package dev.ferry.benchmarks;

import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.ferry.BackendUnavailableException;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.benchmarks.Result.Status;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Effort;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.harness.Setting;
import dev.ferry.benchmarks.rows.Rows;
import dev.ferry.tck.runner.Required;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs each row's code, small and untimed, on each backend that is present. */
class BenchTest {
  private static final Setting CHECK = new Setting(Effort.CHECK, false);
  private static final Need NOTHING = (_, _) -> Optional.empty();

  @TestFactory
  Stream<DynamicTest> onCpu() {
    return rowsOn("cpu");
  }

  @TestFactory
  Stream<DynamicTest> onOpenCl() {
    return rowsOn("opencl");
  }

  @TestFactory
  Stream<DynamicTest> onCuda() {
    return rowsOn("cuda");
  }

  private static Stream<DynamicTest> rowsOn(String backend) {
    DeviceInfo device;
    try {
      device = Ferry.select(backend);
    } catch (BackendUnavailableException e) {
      return Stream.of(dynamicTest(backend, () -> Required.failOrSkip(backend, e.getMessage())));
    }
    return Rows.on(backend).stream()
        .filter(row -> !isForAnotherBackend(row, device))
        .map(row -> dynamicTest(row.id(), () -> check(row, device)));
  }

  private static boolean isForAnotherBackend(Row row, DeviceInfo device) {
    return row.need().obstacle(device, CHECK).orElse("").startsWith("needs -Dferry.backend");
  }

  private static void check(Row row, DeviceInfo device) {
    Result result = new Bench(device, CHECK).run(row).getFirst();
    assumeFalse(result.status() == Status.SKIPPED, result.reason());
    assertEquals(Status.CHECKED, result.status(), result.reason());
  }

  @Test
  void aContenderThatMovesNothingFails() {
    Function<Rig, List<Contender>> idle =
        rig -> List.of(rig.contender(1, () -> {}, new byte[] {0, 7}, rig.zeros(INT8, 2)));
    Race race = new Race("idle", "Nothing", NOTHING, 0, List.of(), idle);
    Result result = new Bench(Ferry.select("cpu"), CHECK).run(race).getFirst();
    assertEquals(Status.FAILED, result.status());
    assertEquals("Wrong data arrived: byte 1 of 2 is 0, not 7", result.reason());
  }

  @Test
  void aStandInIsNeverTimedAsAGpu() {
    DeviceInfo standIn = DeviceInfo.builder("cuda", 0, "A Stand-In").totalBytes(1 << 20).build();
    for (Row row : Rows.on("cuda")) {
      if (row instanceof Race) {
        Setting timed = new Setting(Effort.FULL, true);
        assertTrue(row.need().obstacle(standIn, timed).isPresent(), row.id());
      }
    }
  }
}
