package dev.ferry.backend.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DeviceInfo.Kind;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jocl.CL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How devices are told apart. These need no driver. */
class HardwareTest {
  @Test
  void onlyADeviceThatIsNothingElseCountsAsAGpu() {
    assertEquals(Kind.GPU, Hardware.kind(CL.CL_DEVICE_TYPE_GPU | CL.CL_DEVICE_TYPE_DEFAULT));
    assertEquals(Kind.CPU, Hardware.kind(CL.CL_DEVICE_TYPE_CPU));
    assertEquals(Kind.OTHER, Hardware.kind(CL.CL_DEVICE_TYPE_GPU | CL.CL_DEVICE_TYPE_CPU));
    assertEquals(Kind.OTHER, Hardware.kind(CL.CL_DEVICE_TYPE_ACCELERATOR));
  }

  @Test
  void quirksGoByTheDriverAndNotTheVendor() {
    assertEquals(Set.of(Quirk.EARLY_MARKER_TIMES), Quirk.of("Intel(R) OpenCL Graphics", Kind.GPU));
    assertEquals(Set.of(), Quirk.of("Intel(R) OpenCL", Kind.CPU));
    assertEquals(Set.of(), Quirk.of("rusticl", Kind.GPU));
  }

  @ParameterizedTest
  @CsvSource({
    "NVIDIA CUDA, GPU, 0x10DE, CUDA_VISIBLE_DEVICES",
    "AMD Accelerated Parallel Processing, GPU, 0x1002, GPU_DEVICE_ORDINAL",
    "Intel(R) OpenCL Graphics, GPU, 0x8086, ZE_AFFINITY_MASK",
    "Intel(R) OpenCL, CPU, 0x8086,",
    "rusticl, GPU, 0x1002, RUSTICL_ENABLE",
    "Portable Computing Language, CPU, 0x1022, POCL_DEVICES"
  })
  void namesTheVariableThatHidesDevices(String platform, Kind kind, int vendor, String variable) {
    assertEquals(
        Optional.ofNullable(variable),
        VisibleDevices.variable(platform, kind, vendor, Map.of("GPU_DEVICE_ORDINAL", "1")));
  }
}
