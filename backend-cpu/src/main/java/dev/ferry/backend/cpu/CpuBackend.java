package dev.ferry.backend.cpu;

import com.google.auto.service.AutoService;
import dev.ferry.BackendUnavailableException;
import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** The {@code cpu} backend. It has one device, or as many as {@code ferry.cpu.devices} says. */
@AutoService(Backend.class)
public final class CpuBackend implements Backend {
  private static final String DEVICES = "ferry.cpu.devices";
  private static final int MOST_DEVICES = 1024;

  /** For {@link java.util.ServiceLoader}. */
  public CpuBackend() {}

  @Override
  public String name() {
    return "cpu";
  }

  @Override
  public List<DeviceInfo> devices() {
    return IntStream.range(0, deviceCount()).mapToObj(this::describe).toList();
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    Objects.checkIndex(index, deviceCount());
    return new CpuDriver(Ledger.HOST);
  }

  @Override
  public Set<String> properties() {
    return Set.of(DEVICES);
  }

  private DeviceInfo describe(int index) {
    int threads = Runtime.getRuntime().availableProcessors();
    String name =
        "%s host, %s thread%s"
            .formatted(System.getProperty("os.arch"), threads, threads == 1 ? "" : "s");
    return DeviceInfo.builder(name(), index, name)
        .kind(DeviceInfo.Kind.CPU)
        .driver("Java " + Runtime.version())
        .totalBytes(Ledger.HOST.capacity())
        .support(Capability.KERNELS)
        .support(Capability.FLOAT64_KERNELS)
        .support(Capability.UNSIGNED_KERNELS)
        .support(Capability.INTEROP)
        .support(Capability.ADOPT)
        .support(Capability.PIN)
        .build();
  }

  private static int deviceCount() {
    String text = System.getProperty(DEVICES, "");
    String digits = text.replaceAll("^[\\h\\v]+|[\\h\\v]+$", "");
    if (digits.isEmpty()) {
      return 1;
    }
    int count = digits.matches("\\+?\\d{1,9}") ? Integer.parseInt(digits) : 0;
    if (count < 1 || count > MOST_DEVICES) {
      throw new BackendUnavailableException(
          "%s is '%s'. Set it to a whole number from 1 to %s."
              .formatted(DEVICES, digits, MOST_DEVICES));
    }
    return count;
  }
}
