package dev.ferry.runtime.device;

import com.google.common.collect.MapMaker;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Kernel;
import dev.ferry.runtime.order.Failure;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A device's compiled kernels. Kernels that are built again with the same source share one. */
public final class KernelCache {
  private record Source(String parameters, String body) {}

  private static final class Entry {
    @Nullable CompiledKernel compiled;
  }

  private final Driver driver;
  private final Failure failure;
  private final Map<Source, Entry> bySource = new ConcurrentHashMap<>();
  private final Map<Kernel, CompiledKernel> byIdentity = new MapMaker().weakKeys().makeMap();

  KernelCache(Driver driver, Failure failure) {
    this.driver = driver;
    this.failure = failure;
  }

  /** Returns {@code kernel} compiled for {@code device}, compiling it the first time. */
  public CompiledKernel get(Kernel kernel, DeviceState device) {
    CompiledKernel compiled = byIdentity.get(kernel);
    if (compiled == null) {
      compiled = device.whileAlive(() -> bySource(kernel, device));
      byIdentity.put(kernel, compiled);
    }
    return compiled;
  }

  private CompiledKernel bySource(Kernel kernel, DeviceState device) {
    Source source = new Source(kernel.parameters().toString(), kernel.cBody().orElseThrow());
    Entry entry = bySource.computeIfAbsent(source, _ -> new Entry());
    synchronized (entry) {
      if (entry.compiled == null) {
        entry.compiled = compileWithRetries(kernel, device);
      }
      return entry.compiled;
    }
  }

  private CompiledKernel compileWithRetries(Kernel kernel, DeviceState device) {
    try {
      return compile(kernel, device);
    } catch (DeviceOutOfMemoryException firstTry) {
      return device.allocator().retry(() -> compile(kernel, device));
    }
  }

  private CompiledKernel compile(Kernel kernel, DeviceState device) {
    try {
      return driver.compile(kernel);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Kernel '%s' does not compile on %s: %s"
              .formatted(kernel.name(), device.info(), e.getMessage()),
          e);
    } catch (DeviceOutOfMemoryException e) {
      throw e;
    } catch (RuntimeException | Error e) {
      throw failure.report(e);
    }
  }

  /** Releases every kernel. Nothing is compiling or running. */
  void closeAll() {
    for (Entry entry : bySource.values()) {
      if (entry.compiled != null) {
        failure.release(entry.compiled);
      }
    }
    bySource.clear();
  }
}
