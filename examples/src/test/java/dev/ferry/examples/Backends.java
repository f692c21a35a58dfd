package dev.ferry.examples;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import java.util.List;
import java.util.Locale;

/** Skips a test for what a backend lacks, unless {@code ferry.tck.require} names the backend. */
public final class Backends {
  /** For {@code @FieldSource}: the names of all backends. */
  public static final String ALL = "dev.ferry.examples.Backends#NAMES";

  static final List<String> NAMES = List.of("cpu", "opencl", "cuda");

  private Backends() {}

  /** Returns the backend's first device, which has the {@code needed} capabilities. */
  public static DeviceInfo first(String backend, Capability... needed) {
    DeviceInfo info;
    try {
      info = Ferry.select(backend + ":0");
    } catch (BackendUnavailableException e) {
      return absent(backend, e.getMessage());
    }
    for (Capability capability : needed) {
      info.unsupportedReason(capability)
          .ifPresent(reason -> absent(backend, info + " lacks " + capability + ": " + reason));
    }
    return info;
  }

  /** Returns the backend's devices. One GPU is a fine machine, so having too few only skips. */
  static List<DeviceInfo> atLeastTwo(String backend, Capability... needed) {
    first(backend, needed);
    List<DeviceInfo> devices =
        Ferry.backends().stream()
            .filter(info -> info.name().equals(backend))
            .flatMap(info -> info.devices().stream())
            .toList();
    return devices.size() < 2 ? abort(backend + " has only " + devices) : devices;
  }

  /** Ends the test for lack of something that {@code backend} needs. */
  public static <V> V absent(String backend, String reason) {
    String required = System.getProperty("ferry.tck.require", "").toLowerCase(Locale.ROOT);
    return List.of(required.split("[\\s,]+")).contains(backend) ? fail(reason) : abort(reason);
  }
}
