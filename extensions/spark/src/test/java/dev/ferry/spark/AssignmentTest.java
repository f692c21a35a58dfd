package dev.ferry.spark;

import static dev.ferry.spark.LocalSpark.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.BackendUnavailableException;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceInfo.Kind;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Addresses against made-up lists of devices. {@link ClusterTest} has Spark assign them. */
class AssignmentTest {
  private static List<DeviceInfo> devices(String backend, Kind... kinds) {
    return IntStream.range(0, kinds.length)
        .mapToObj(i -> DeviceInfo.builder(backend, i, "d").kind(kinds[i]).totalBytes(4096).build())
        .toList();
  }

  @Test
  void anAddressCountsGpusAlone() {
    List<DeviceInfo> mixed = devices("opencl", Kind.CPU, Kind.GPU, Kind.GPU);
    assertEquals("opencl:1", Assignment.among(mixed, "0").selector());
    assertEquals("opencl:2", Assignment.among(mixed, " 1 ").selector());
    assertEquals("opencl:0", Assignment.among(devices("opencl", Kind.CPU), "0").selector());
  }

  @Test
  void anyCpuDeviceStandsIn() {
    assertEquals("cpu:1", Assignment.among(devices("cpu", Kind.CPU, Kind.CPU), "3").selector());
  }

  @Test
  void anAddressThatIsNoGpuHereIsRefused() {
    List<DeviceInfo> two = devices("cuda", Kind.GPU, Kind.GPU);
    assertFails(
        BackendUnavailableException.class,
        "GPU 2 to this task, but this executor sees 2",
        () -> Assignment.among(two, "2"));
    for (String address : List.of("GPU-8f6c", "-1", "", "99999999999")) {
      assertFails(
          BackendUnavailableException.class,
          "'" + address + "' to this task, but Ferry needs an index",
          () -> Assignment.among(two, address));
    }
  }
}
