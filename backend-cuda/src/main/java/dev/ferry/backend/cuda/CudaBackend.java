package dev.ferry.backend.cuda;

import com.google.auto.service.AutoService;
import dev.ferry.BackendUnavailableException;
import dev.ferry.Capability;
import dev.ferry.DeviceException;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import jcuda.driver.CUcomputemode;

/** NVIDIA GPUs, through the CUDA driver API. Applications select it by the name {@code cuda}. */
@AutoService(Backend.class)
public final class CudaBackend implements Backend {
  /** Loads nothing. */
  public CudaBackend() {}

  @Override
  public String name() {
    return "cuda";
  }

  @Override
  public List<DeviceInfo> devices() {
    return Installation.gpus().stream().map(this::describe).toList();
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    Gpu gpu = Installation.gpus().get(index);
    try {
      return CudaDriver.open(gpu);
    } catch (DeviceException | DeviceOutOfMemoryException e) {
      throw new BackendUnavailableException(
          "cuda:%s (%s) could not be opened: %s%s"
              .formatted(index, gpu.name(), e.getMessage(), restriction(gpu)),
          e);
    }
  }

  /** The driver's own word for a prohibited GPU is "unknown error". */
  private static String restriction(Gpu gpu) {
    return switch (gpu.computeMode()) {
      case CUcomputemode.CU_COMPUTEMODE_PROHIBITED ->
          " Its compute mode admits no process; nvidia-smi -c changes that.";
      case CUcomputemode.CU_COMPUTEMODE_EXCLUSIVE_PROCESS ->
          " Its compute mode admits one process at a time; nvidia-smi shows which has it.";
      default -> "";
    };
  }

  @Override
  public Set<String> properties() {
    return Set.of(NvrtcSearch.PROPERTY);
  }

  @Override
  public Optional<String> visibleDevicesVariable(int index) {
    return Optional.of(Installation.VISIBLE_DEVICES);
  }

  private DeviceInfo describe(Gpu gpu) {
    DeviceInfo.Builder info =
        DeviceInfo.builder(name(), gpu.index(), gpu.name())
            .kind(DeviceInfo.Kind.GPU)
            .totalBytes(gpu.totalBytes())
            .support(Capability.INTEROP)
            .support(Capability.ADOPT)
            .support(Capability.PIN);
    String driver = "CUDA driver " + gpu.driverVersion();
    try {
      driver += ", NVRTC " + NvrtcSearch.find(gpu).version();
      info.support(Capability.KERNELS)
          .support(Capability.FLOAT64_KERNELS)
          .support(Capability.UNSIGNED_KERNELS);
    } catch (UnsupportedOperationException e) {
      String reason = String.valueOf(e.getMessage());
      info.lack(Capability.KERNELS, reason)
          .lack(Capability.FLOAT64_KERNELS, reason)
          .lack(Capability.UNSIGNED_KERNELS, reason);
    }
    return info.driver(driver).build();
  }
}
