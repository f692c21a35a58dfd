package plain;

import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;

/** One device that keeps its memory to itself, as a GPU does, and runs C kernels. */
public final class PlainBackend implements Backend {
  @Override
  public String name() {
    return "plain";
  }

  @Override
  public List<DeviceInfo> devices() {
    return List.of(
        DeviceInfo.builder(name(), 0, "A backend for Ferry 0.1.0")
            .totalBytes(1L << 30)
            .support(Capability.KERNELS)
            .support(Capability.FLOAT64_KERNELS)
            .build());
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    return new PlainDriver();
  }
}
