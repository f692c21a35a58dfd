package dev.ferry.benchmarks;

import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.benchmarks.Result.Status;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Effort;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Gauge;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.harness.Setting;
import dev.ferry.benchmarks.python.Interpreter;
import java.util.List;
import java.util.Optional;

/** Runs rows on one device. */
record Bench(DeviceInfo device, Setting setting) {
  /** Runs {@code row}, or says why not. */
  List<Result> run(Row row) {
    Optional<String> obstacle = row.need().obstacle(device, setting);
    if (obstacle.isPresent()) {
      return List.of(Result.untimed(row, Status.SKIPPED, obstacle.get()));
    }
    try {
      return switch (row) {
        case Race race when setting.timed() -> time(race);
        case Race race -> check(race);
        case Gauge gauge -> read(gauge);
      };
    } catch (DeviceOutOfMemoryException e) {
      return List.of(Result.untimed(row, Status.SKIPPED, firstLine(e)));
    } catch (RuntimeException e) {
      return List.of(Result.untimed(row, Status.FAILED, firstLine(e)));
    }
  }

  private List<Result> time(Race race) {
    // Only a new JVM sees the jars that were added to the class path after this one started.
    boolean forks =
        setting.effort() == Effort.FULL
            || race.id().contains("aparapi")
            || !race.jvmOptions().isEmpty();
    if (setting.effort() == Effort.FULL) {
      Interpreter.stopAll();
    }
    Schedule schedule = Schedule.of(race, device, setting.effort());
    return Result.of(race, Timing.of(race, device.selector(), schedule, forks ? 1 : 0));
  }

  private List<Result> check(Race race) {
    try (Rig rig = new Rig(device.selector(), Effort.CHECK)) {
      for (Contender contender : race.contenders().apply(rig)) {
        contender.work().run();
        contender.check().run();
      }
    }
    return List.of(Result.untimed(race, Status.CHECKED, null));
  }

  private List<Result> read(Gauge gauge) {
    try (Rig rig = new Rig(device.selector(), setting.effort())) {
      double value = gauge.reading().applyAsDouble(rig);
      return List.of(
          setting.timed() ? Result.of(gauge, value) : Result.untimed(gauge, Status.CHECKED, null));
    }
  }

  private static String firstLine(RuntimeException e) {
    String message = e.getMessage();
    return message == null ? e.toString() : message.lines().findFirst().orElse(e.toString());
  }
}
