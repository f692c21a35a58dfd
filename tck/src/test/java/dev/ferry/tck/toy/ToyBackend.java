package dev.ferry.tck.toy;

import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;

/** Offers two devices like the {@link Toy} that a test last asked for. */
public final class ToyBackend implements Backend {
  private static volatile Toy offered = Toy.MINIMAL;

  private final Toy toy = offered;

  static void offer(Toy toy) {
    offered = toy;
  }

  @Override
  public String name() {
    return "toy";
  }

  @Override
  public List<DeviceInfo> devices() {
    return toy.listing().apply(List.of(device(0), device(1)));
  }

  private DeviceInfo device(int index) {
    DeviceInfo.Builder device =
        DeviceInfo.builder(name(), index, "a toy")
            .totalBytes(toy.totalBytes())
            .maxAllocationBytes(toy.maxAllocationBytes());
    toy.capabilities().forEach(device::support);
    return device.build();
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    return toy.drivers().apply(toy).at(index);
  }
}
