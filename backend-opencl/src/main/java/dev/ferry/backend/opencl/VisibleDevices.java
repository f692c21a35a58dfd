package dev.ferry.backend.opencl;

import dev.ferry.DeviceInfo.Kind;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Knows the environment variable with which each driver hides devices. */
final class VisibleDevices {
  private static final int AMD = 0x1002;
  private static final int NVIDIA = 0x10DE;
  private static final int INTEL = 0x8086;

  private VisibleDevices() {}

  static Optional<String> variable(
      String platform, Kind kind, int vendor, Map<String, String> environment) {
    if (platform.equals("Portable Computing Language")) {
      return Optional.of("POCL_DEVICES");
    } else if (platform.equals("rusticl")) {
      return Optional.of("RUSTICL_ENABLE");
    } else if (kind != Kind.GPU || platform.equals("Apple") || platform.equals("Clover")) {
      return Optional.empty();
    }
    return switch (vendor) {
      case NVIDIA -> Optional.of("CUDA_VISIBLE_DEVICES");
      case INTEL -> Optional.of("ZE_AFFINITY_MASK");
      case AMD ->
          Stream.of("ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL")
              .filter(environment::containsKey)
              .findFirst();
      default -> Optional.empty();
    };
  }
}
