package dev.ferry.examples;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.FLOAT32;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.util.Collections.nCopies;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Profile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class PipelineTest {
  /** Many turns of the ring, and a last chunk that is short. */
  private static final int LENGTH = 1_200_007;

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void everyElementIsWhatJavaComputes(String backend) {
    Backends.first(backend, KERNELS);
    Random random = new Random(7);
    float[] start = new float[LENGTH];
    float[] expected = new float[LENGTH];
    for (int k = 0; k < LENGTH; k++) {
      start[k] = random.nextFloat(0.1f, 0.9f);
      expected[k] = Pipeline.logistic(start[k]);
    }
    try (Device device = Ferry.open(backend + ":0");
        HostPinnedArray<Float> input = device.allocatePinned(FLOAT32, LENGTH)) {
      device.defaultStream().copy(HostArray.of(start), input);
      for (long chunk : new long[] {9_973, 1 << 18, 2 * LENGTH}) {
        try (HostPinnedArray<Float> output = device.allocatePinned(FLOAT32, LENGTH)) {
          Pipeline.run(device, input, output, chunk);
          assertArrayEquals(expected, output.segment().toArray(JAVA_FLOAT), "chunks of " + chunk);
        }
      }
    }
  }

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void theTraceHasALaneForEachStream(String backend, @TempDir Path folder) throws IOException {
    Backends.first(backend, KERNELS);
    Path trace = folder.resolve("trace.json");
    try (Device device = Ferry.open(backend + ":0");
        HostPinnedArray<Float> input = device.allocatePinned(FLOAT32, 70_000);
        HostPinnedArray<Float> output = device.allocatePinned(FLOAT32, input.length());
        Profile profile = device.startProfile()) {
      Pipeline.run(device, input, output, 10_000);
      profile.writeTrace(trace);
    }
    assertEquals(lanesOf(7), Trace.lanes(trace));
  }

  @Test
  void theProgramPrintsItsProfileAndWritesATrace(@TempDir Path folder) throws Exception {
    String output = Backends.jvm(folder, "cpu").run(Pipeline.class).success();
    float expected = Pipeline.logistic(0.3f);
    assertTrue(output.contains("gives " + expected + ", and Java " + expected), output);
    assertTrue(output.contains("Pipeline.java:"), output);
    assertEquals(lanesOf(16), Trace.lanes(folder.resolve("pipeline-trace.json")));
  }

  private static Map<String, List<String>> lanesOf(int chunks) {
    return Map.of(
        "upload", nCopies(chunks, "upload ring"),
        "compute", nCopies(chunks, "kernel Pipeline.java"),
        "download", nCopies(chunks, "download ring"));
  }
}
