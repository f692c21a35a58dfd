package dev.ferry.tck.rig;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.Kernel;
import dev.ferry.spi.Backend;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.tck.probe.Borrowed;
import dev.ferry.tck.probe.Probe;
import dev.ferry.tck.probe.ProbeBackend;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The device under test. Tests open their own devices but share one real driver, and its compiled
 * kernels, because a context or a compilation can cost a second.
 */
public final class Candidate implements AutoCloseable {
  /** A service file that cannot be read may fail at every step of the iterator. */
  private static final int MAX_PROVIDERS = 256;

  private final Backend backend;
  private final List<DeviceInfo> devices;
  private final DeviceInfo info;
  private final Map<Kernel, CompiledKernel> kernels = new ConcurrentHashMap<>();
  private @Nullable Driver shared;
  private @Nullable Epoch epoch;

  private Candidate(Backend backend, List<DeviceInfo> devices, DeviceInfo info) {
    this.backend = backend;
    this.devices = devices;
    this.info = info;
  }

  /** Returns the device that {@code selector} names, or throws as {@link Ferry#select} does. */
  public static Candidate find(String selector) {
    DeviceInfo info = Ferry.select(selector);
    Iterator<Backend> backends = ServiceLoader.load(Backend.class).iterator();
    Backend backend =
        IntStream.range(0, MAX_PROVIDERS)
            .mapToObj(_ -> nextIfNamed(backends, info.backend()))
            .flatMap(Optional::stream)
            .findFirst()
            .orElseThrow(
                () ->
                    new BackendUnavailableException(
                        "The thread's context class loader does not see backend '%s'."
                            .formatted(info.backend())));
    return new Candidate(backend, backend.devices(), info);
  }

  private static Optional<Backend> nextIfNamed(Iterator<Backend> backends, String name) {
    try {
      return Optional.of(backends.next()).filter(backend -> name.equals(backend.name()));
    } catch (RuntimeException | Error brokenOrNoProvider) {
      return Optional.empty();
    }
  }

  /** Returns the same device with no driver open. */
  public Candidate afresh() {
    return new Candidate(backend, devices, info);
  }

  /** Returns what the device says of itself. */
  public DeviceInfo info() {
    return info;
  }

  Backend backend() {
    return backend;
  }

  /** Returns a driver whose closing does nothing. */
  synchronized Driver sharedDriver() {
    if (shared == null) {
      shared = newDriver();
      epoch = Epoch.of(shared).orElse(null);
    }
    return new Borrowed(shared, kernels);
  }

  synchronized Optional<Epoch> epoch() {
    var _ = sharedDriver();
    return Optional.ofNullable(epoch);
  }

  /** Returns the device after this one, or the first after the last, if that is another. */
  Optional<Candidate> next() {
    return Optional.of(devices.get((info.index() + 1) % devices.size()))
        .filter(other -> other.index() != info.index())
        .map(other -> new Candidate(backend, devices, other));
  }

  Driver newDriver() {
    return backend.open(info.index(), Rig.options());
  }

  Device open(Probe probe, DeviceOptions options) {
    return Ferry.open(new ProbeBackend(backend, devices, _ -> probe), info.index(), options);
  }

  @Override
  public synchronized void close() {
    try (Driver _ = shared;
        Epoch _ = epoch) {
      kernels.values().forEach(CompiledKernel::close);
    } finally {
      shared = null;
      epoch = null;
      kernels.clear();
    }
  }
}
