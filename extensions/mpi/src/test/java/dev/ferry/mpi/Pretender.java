package dev.ferry.mpi;

import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;
import java.util.ServiceLoader;

/** The cpu backend, calling itself a GPU so that exchanges go through queued copies. */
record Pretender(Backend real) implements Backend {
  static Device open() {
    Backend cpu =
        ServiceLoader.load(Backend.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(backend -> backend.name().equals("cpu"))
            .findFirst()
            .orElseThrow();
    return Ferry.open(new Pretender(cpu), 0, DeviceOptions.defaults());
  }

  @Override
  public String name() {
    return real.name();
  }

  @Override
  public List<DeviceInfo> devices() {
    DeviceInfo cpu = real.devices().getFirst();
    DeviceInfo.Builder gpu =
        DeviceInfo.builder(name(), 0, "pretender")
            .kind(DeviceInfo.Kind.GPU)
            .driver(cpu.driver())
            .totalBytes(cpu.totalBytes())
            .maxAllocationBytes(cpu.maxAllocationBytes());
    for (Capability capability : Capability.values()) {
      cpu.unsupportedReason(capability)
          .ifPresentOrElse(reason -> gpu.lack(capability, reason), () -> gpu.support(capability));
    }
    return List.of(gpu.build());
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    return real.open(index, options);
  }
}
