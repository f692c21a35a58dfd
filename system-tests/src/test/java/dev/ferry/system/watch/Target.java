package dev.ferry.system.watch;

import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Supplier;

/** A kind of device to test on. Each is a real backend's first device, watched. */
public enum Target {
  /** The cpu backend. */
  CPU("cpu", Disguise.NONE),
  /** The cpu backend behind the SPI's required methods, which takes Ferry down its slow paths. */
  MINIMAL("cpu", Disguise.MINIMAL),
  /** The OpenCL backend. */
  OPENCL("opencl", Disguise.NONE),
  /** The CUDA backend. */
  CUDA("cuda", Disguise.NONE);

  /** Small enough that the tests' arrays span several staging slots. */
  private static final long MINIMAL_ALLOCATION_BYTES = 256 << 10;

  private final String backend;
  private final Disguise disguise;

  Target(String backend, Disguise disguise) {
    this.backend = backend;
    this.disguise = disguise;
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
        disguise == Disguise.NONE
            ? real.devices().getFirst()
            : DeviceInfo.builder(backend, 0, "minimal")
                .totalBytes(4 * MINIMAL_ALLOCATION_BYTES)
                .maxAllocationBytes(MINIMAL_ALLOCATION_BYTES)
                .build();
    return Ferry.open(new Watched(real, info, disguise, watch), 0, options);
  }

  private record Watched(Backend real, DeviceInfo info, Disguise disguise, Watch watch)
      implements Backend {
    @Override
    public String name() {
      return real.name();
    }

    @Override
    public List<DeviceInfo> devices() {
      return List.of(info);
    }

    @Override
    public Driver open(int index, DeviceOptions options) {
      watch.enter(Call.OPEN);
      return new WatchedDriver(
          watch, real.open(index, options), disguise, info.maxAllocationBytes());
    }
  }
}
