package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.probe.FailingCalls;
import dev.ferry.backend.opencl.probe.GpuHabits;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a GPU's driver may do and PoCL does not. The checks are in the programs that these run. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "the stand-in is a library for Linux")
class GpuStandInTest {
  @ParameterizedTest
  @CsvSource({
    "Intel, polling shortages compilers lostContext markerTimes pinnedMemory version12Library",
    "AMD Accelerated Parallel Processing, inexactFloats freedQueue pinnedMemory oddPitches",
    "NVIDIA CUDA, markerTimes refusedBoxes",
    "Apple, fills exactFloats",
    "CPU, brokenDevice version12Library"
  })
  void copesWith(String platform, String habits) throws Exception {
    Map<String, String> environment =
        Map.of("STAND_IN_PLATFORM", platform, "POCL_DEVICES", "pthread pthread");
    Script.run("stand-in", environment, GpuHabits.class, habits.split(" ")).success();
  }

  @Test
  void eachCallCanFail() throws Exception {
    Script.run("stand-in", Map.of(), FailingCalls.class).success();
  }
}
