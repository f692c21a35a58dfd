package dev.ferry.cli.certify;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DeviceInfo;
import dev.ferry.DeviceInfo.Kind;
import dev.ferry.cli.shell.DeviceFacts;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PlanTest {
  private static final DeviceFacts CPU = device("cpu", 0, "host", Kind.CPU);

  @Test
  void oneGpuIsDoneInDepthAndItsTwinLast() {
    assertEquals(
        "selftest cuda:0, selftest cuda:1, selftest opencl:0, selftest cpu:0, "
            + "tck cuda:0, tck opencl:0, tck cpu:0, blas cuda:0, blas opencl:0, blas cpu:0, "
            + "bench cuda:0, thorough cuda:0, bandwidth cuda:0, "
            + "bench opencl:0, bench cpu:0, tck cuda:1, bench cuda:1",
        plan(
            CPU,
            device("cuda", 0, "G", Kind.GPU),
            device("cuda", 1, "G", Kind.GPU),
            device("opencl", 0, "G", Kind.GPU)));
  }

  @Test
  void onlyARealGpuIsDoneInDepth() {
    assertEquals("selftest cpu:0, tck cpu:0, blas cpu:0, bench cpu:0", plan(CPU));
    assertEquals(
        "selftest cuda:0, tck cuda:0, blas cuda:0, bench cuda:0",
        plan(device("cuda", 0, "Stand-in", Kind.GPU)));
  }

  @Test
  void aLimitIsAPartOfTheTotalButNeverMoreThanIsLeft() {
    Duration total = Duration.ofSeconds(460);
    assertEquals(230, Check.TCK.limit(total, Duration.ofSeconds(450)).toSeconds());
    assertEquals(20, Check.TCK.limit(total, Duration.ofSeconds(20)).toSeconds());
  }

  private static String plan(DeviceFacts... devices) {
    return Task.plan(List.of(devices)).stream()
        .map(task -> task.check().word() + " " + task.device())
        .collect(Collectors.joining(", "));
  }

  private static DeviceFacts device(String backend, int index, String name, Kind kind) {
    return DeviceFacts.of(
        DeviceInfo.builder(backend, index, name).kind(kind).totalBytes(1024).build());
  }
}
