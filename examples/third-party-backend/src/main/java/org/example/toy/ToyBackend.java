package org.example.toy;

import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;

/** The service that Ferry finds. Its constructor loads nothing: look for a driver in devices(). */
public final class ToyBackend implements Backend {
  private static final long TOTAL_BYTES = 4L << 30;

  @Override
  public String name() {
    return "toy";
  }

  @Override
  public List<DeviceInfo> devices() {
    return List.of(
        DeviceInfo.builder(name(), 0, "Toy device")
            .driver("toy 1.0")
            .totalBytes(TOTAL_BYTES)
            .build());
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    return new ToyDriver(TOTAL_BYTES);
  }
}
