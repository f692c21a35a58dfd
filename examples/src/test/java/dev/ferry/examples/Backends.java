package dev.ferry.examples;

import static org.junit.jupiter.api.Assumptions.abort;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.runner.Required;
import java.nio.file.Path;
import java.util.List;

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
      return Required.failOrSkip(backend, e.getMessage());
    }
    for (Capability capability : needed) {
      info.unsupportedReason(capability)
          .ifPresent(
              reason ->
                  Required.failOrSkip(backend, info + " lacks " + capability + ": " + reason));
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

  /** Returns a JVM that works in {@code folder}, selects by {@code selector}, and has two cpus. */
  public static Jvm jvm(Path folder, String selector) {
    return Jvm.fresh().in(folder).options("-Dferry.cpu.devices=2", "-Dferry.backend=" + selector);
  }
}
