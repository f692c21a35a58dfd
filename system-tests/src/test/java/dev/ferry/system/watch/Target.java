package dev.ferry.system.watch;

import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import dev.ferry.tck.probe.ProbeBackend;
import dev.ferry.tck.probe.Watch;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Supplier;

/** A kind of device to test on. Each is a real backend's first device, watched. */
public enum Target {
  /** The cpu backend. */
  CPU("cpu"),
  /** The cpu backend behind the SPI's required methods, which takes Ferry down its slow paths. */
  MINIMAL("cpu"),
  /** The OpenCL backend. */
  OPENCL("opencl"),
  /** The CUDA backend. */
  CUDA("cuda");

  /** Small enough that the tests' arrays span several staging slots. */
  private static final long MINIMAL_ALLOCATION_BYTES = 256 << 10;

  private final String backend;

  Target(String backend) {
    this.backend = backend;
  }

  /** Returns the real backend's name. */
  public String backend() {
    return backend;
  }

  /** Returns the real backend. */
  public Backend unwatched() {
    return ServiceLoader.load(Backend.class).stream()
        .map(Supplier::get)
        .filter(candidate -> candidate.name().equals(backend))
        .findFirst()
        .orElseThrow();
  }

  /** Opens a device with the default options, whose driver {@code watch} sees. */
  public Device open(Watch watch) {
    return open(watch, DeviceOptions.defaults());
  }

  /** Opens a device whose driver {@code watch} sees. */
  public Device open(Watch watch, DeviceOptions options) {
    Backend real = unwatched();
    DeviceInfo info =
        this != MINIMAL
            ? real.devices().getFirst()
            : DeviceInfo.builder(backend, 0, "minimal")
                .totalBytes(4 * MINIMAL_ALLOCATION_BYTES)
                .maxAllocationBytes(MINIMAL_ALLOCATION_BYTES)
                .build();
    Supplier<Driver> driver =
        () -> this == MINIMAL ? new MinimalDriver(real.open(0, options)) : real.open(0, options);
    return Ferry.open(
        new ProbeBackend(real, List.of(info), _ -> watch.open(driver, info)), 0, options);
  }
}
