package dev.ferry;

import dev.ferry.internal.Engine;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;

/** One device that selection arrived at, and this process's place on it. */
record Choice(Backend backend, DeviceInfo info, int localRank, int subscription)
    implements Placement {

  /** The device at {@code index}. */
  static Choice of(Provider provider, int index, LocalRank rank) {
    List<DeviceInfo> devices = provider.usableDevices();
    if (index < 0 || index >= devices.size()) {
      throw new BackendUnavailableException(
          "Backend '%s' has no device %s. It has %s: %s."
              .formatted(provider.name(), index, devices.size(), devices));
    }
    return new Choice(
        provider.backend(), devices.get(index), rank.rank(), rank.sharing(index, devices.size()));
  }

  /** The one of {@code devices} that falls to this process's rank (SELECT-4). */
  static Choice among(Provider provider, List<DeviceInfo> devices, LocalRank rank) {
    int place = rank.rank() % devices.size();
    return new Choice(
        provider.backend(), devices.get(place), rank.rank(), rank.sharing(place, devices.size()));
  }

  @Override
  public Optional<String> visibleDevices() {
    return backend
        .visibleDevicesVariable(info.index())
        .flatMap(name -> Optional.ofNullable(System.getenv(name)).map(value -> name + "=" + value));
  }

  Device open(DeviceOptions options) {
    Engine engine = engine();
    Driver driver;
    try {
      driver = backend.open(info.index(), options);
    } catch (RuntimeException | Error e) {
      throw new BackendUnavailableException(
          "Device %s could not be opened: %s"
              .formatted(info, e instanceof BackendUnavailableException ? e.getMessage() : e + "."),
          e);
    }
    return engine.open(driver, info, this, options);
  }

  private static Engine engine() {
    String version = Ferry.version();
    String remedy =
        " Use version " + version + " of every Ferry jar; importing dev.ferry:ferry-bom does that.";
    Engine engine;
    try {
      engine =
          Services.of(Engine.class)
              .findFirst()
              .orElseThrow(
                  () ->
                      new BackendUnavailableException(
                          Services.unregistered(Engine.class, "runtime.RuntimeEngine")
                              .map(reason -> "ferry-runtime cannot be used: " + reason)
                              .orElse(
                                  "dev.ferry:ferry-runtime is not on the class or module path."
                                      + remedy)));
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new BackendUnavailableException(
          "ferry-runtime could not be loaded: " + e + "." + remedy + " " + Services.MERGING, e);
    }
    if (!engine.version().equals(version)) {
      throw new BackendUnavailableException(
          "ferry-api is %s, but ferry-runtime is %s.%s"
              .formatted(version, engine.version(), remedy));
    }
    return engine;
  }

  @Override
  public String toString() {
    return "local rank %s, subscription %s%s"
        .formatted(localRank, subscription, visibleDevices().map(text -> ", " + text).orElse(""));
  }
}
