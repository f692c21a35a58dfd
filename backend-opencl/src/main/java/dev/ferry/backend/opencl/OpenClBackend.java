package dev.ferry.backend.opencl;

import com.google.auto.service.AutoService;
import dev.ferry.BackendUnavailableException;
import dev.ferry.DeviceException;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** The backend named {@code opencl}: the devices of every installed OpenCL platform, GPUs first. */
@AutoService(Backend.class)
public final class OpenClBackend implements Backend {
  static final String NAME = "opencl";
  static final String SHARED_MEMORY = "ferry.opencl.sharedMemory";

  /** Loads nothing. */
  public OpenClBackend() {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<DeviceInfo> devices() {
    List<Hardware> devices = Census.devices();
    return IntStream.range(0, devices.size()).mapToObj(i -> devices.get(i).info(i)).toList();
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    Hardware hardware = Census.devices().get(index);
    Tuning tuning = Tuning.of(hardware);
    try {
      return OpenClDriver.open(hardware, mayShare() ? tuning : tuning.withoutSharing());
    } catch (DeviceException | DeviceOutOfMemoryException e) {
      throw new BackendUnavailableException(
          "%s:%s (%s) could not be opened: %s.".formatted(NAME, index, hardware, e.getMessage()),
          e);
    }
  }

  @Override
  public Set<String> properties() {
    return Set.of(SHARED_MEMORY);
  }

  @Override
  public Optional<String> visibleDevicesVariable(int index) {
    return Census.devices().get(index).visibleDevicesVariable();
  }

  private static boolean mayShare() {
    String text = System.getProperty(SHARED_MEMORY, "");
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "", "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default ->
          throw new IllegalArgumentException(
              SHARED_MEMORY + " is '" + text + "'. Set it to true or false.");
    };
  }
}
