package dev.ferry.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.Placement;
import dev.ferry.spi.Driver;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Function;

/** The service through which the API reaches the runtime. */
public interface Engine {
  /** Returns the runtime's version. This one method must never change. */
  String version();

  /** Returns a device that owns {@code driver}, which is closed if this throws. */
  Device open(Driver driver, DeviceInfo info, Placement placement, DeviceOptions options);

  /** Reads the version that the build left among {@code resources}. */
  static String readVersion(Function<String, InputStream> resources) {
    try (InputStream file =
        requireNonNull(
            resources.apply("version.txt"),
            "Ferry's version.txt is missing. A shaded jar must keep the resources beside Ferry's classes.")) {
      return new String(file.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
