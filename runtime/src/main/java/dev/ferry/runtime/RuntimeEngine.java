package dev.ferry.runtime;

import com.google.auto.service.AutoService;
import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.Placement;
import dev.ferry.internal.Engine;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.spi.Driver;

/** The runtime, as the API finds it. */
@AutoService(Engine.class)
public final class RuntimeEngine implements Engine {
  private static final String VERSION =
      Engine.readVersion(name -> RuntimeEngine.class.getResourceAsStream(name));

  @Override
  public String version() {
    return VERSION;
  }

  @Override
  public Device open(Driver driver, DeviceInfo info, Placement placement, DeviceOptions options) {
    DeviceState state = new DeviceState(driver, info, options);
    try {
      return new RuntimeDevice(state, placement, options);
    } catch (RuntimeException | Error e) {
      state.close(() -> {});
      throw e;
    }
  }
}
