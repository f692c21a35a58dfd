package dev.ferry.tck.probe;

import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * A backend whose drivers are probes.
 *
 * @param real the backend that it stands for
 * @param devices what it lists
 * @param probes gives the driver of whichever device is opened
 */
public record ProbeBackend(
    Backend real, List<DeviceInfo> devices, Function<DeviceOptions, Probe> probes)
    implements Backend {
  @Override
  public String name() {
    return real.name();
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    return probes.apply(options);
  }

  @Override
  public Set<String> properties() {
    return real.properties();
  }

  @Override
  public Optional<String> visibleDevicesVariable(int index) {
    return real.visibleDevicesVariable(index);
  }
}
