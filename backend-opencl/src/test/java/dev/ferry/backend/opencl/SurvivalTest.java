package dev.ferry.backend.opencl;

import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.backend.opencl.probe.Launch;
import dev.ferry.backend.opencl.probe.Survival;
import dev.ferry.tck.fork.Transcript;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A driver that compiles and runs kernels in the JVM's process must not end it. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "the script selects drivers as Linux's loader does")
@Timeout(120)
class SurvivalTest {
  @Test
  void launchesMayGrowOnSeveralStreams() throws Exception {
    Script.run("pocl", Map.of("POCL_MAX_PTHREAD_COUNT", "8"), Survival.class, "widening").success();
  }

  @Test
  void otherThreadsMayTrapWhileTheDriverStartsAndCompiles() throws Exception {
    Script.run("pocl", Map.of(), Survival.class, "traps").success();
  }

  @Test
  void withLibjsigAKernelMayDivideByZero() throws Exception {
    Path libjsig = Path.of(System.getProperty("java.home"), "lib", "libjsig.so");
    Map<String, String> preload = Map.of("LD_PRELOAD", libjsig.toString());
    Script.run("pocl", preload, Launch.class, "y[1] = 1000 / y[0];").success();
  }

  @ParameterizedTest
  @CsvSource({"return, 0", "exit, 7", "halt, 7"})
  void theJvmEndsAtOnceAndDestroysNothingUnderAQueuedKernel(String way, int status)
      throws Exception {
    Transcript ending = Script.run("pocl", Map.of(), Survival.class, way);
    assertEquals(new Transcript(status, Survival.BUFFERED + "\n", ""), ending);
  }

  @Test
  void withEveryDeviceClosedTheExitIsAnOrdinaryOne() throws Exception {
    Transcript ending = Script.run("pocl", Map.of(), Survival.class, "close");
    assertEquals(new Transcript(Survival.STATUS, Survival.FAREWELL + "\n", ""), ending);
  }

  @Test
  void aLargeLocalArrayRunsInSmallerGroupsAndAHugeOneIsRefused() {
    assumeTrue(Installed.hardware().has(Quirk.GROUP_ON_STACK), "the driver minds its own stack");
    try (Device device = Ferry.open("opencl");
        DeviceArray<Integer> y = device.allocate(INT32, 300)) {
      String refusal =
          assertThrows(
                  IllegalArgumentException.class,
                  () -> device.defaultStream().launch(squares(1 << 28), 300, y))
              .getMessage();
      assertTrue(refusal.contains("its local arrays take"), refusal);

      device.defaultStream().launch(squares(1 << 15), 300, y);
      int[] values = new int[300];
      device.defaultStream().copy(y, HostArray.of(values));
      assertArrayEquals(IntStream.range(0, 300).map(i -> i * i).toArray(), values);
    }
  }

  @Test
  void rusticlRefusesAHugeLocalArrayToo() throws Exception {
    String body = "int t[1 << 24]; for (int j = 0; j < 99; j++) t[j * 999] = j; y[i] = t[y[i]];";
    String output = Script.run("rusticl", Map.of(), Launch.class, body).output();
    assertTrue(output.contains("its local arrays take"), output);
  }

  private static Kernel squares(int length) {
    String body =
        """
        struct { int t[%s]; } s;
        for (int j = 0; j < sizeof s / 4; j++) s.t[j] = j * (int) i;
        y[i] = s.t[y[i] + i];
        """;
    return Kernel.builder("squares").inOut("y", INT32).c(body.formatted(length)).build();
  }
}
