package dev.ferry.cli;

import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A third party's backend, with one device for each way of going wrong. */
public class ToyBackend implements Backend {
  /** Markup of every format, and an escape that would steer a terminal. */
  static final String NAME = "<b>toy</b> & \"co\" ]]> \u001b[31m é";

  /** What is wrong with a device. */
  enum Fault {
    NONE,
    CORRUPTS,
    LOSES_DOWNLOADS,
    SKIPS_KERNELS,
    CRASHES,
    FREEZES,
    EXITS;

    String selector() {
      return "toy:" + ordinal();
    }
  }

  /** Takes the JVM down as soon as it is asked for its devices. */
  public static final class Landmine extends ToyBackend {
    @Override
    public String name() {
      return "landmine";
    }

    @Override
    public List<DeviceInfo> devices() {
      ToyDriver.crash();
      return List.of();
    }
  }

  /** Prints whenever it opens a driver while none is open, which on a GPU builds a context. */
  public static final class Chatty extends ToyBackend {
    static final String LINE = "toy: building a context";

    @Override
    public Driver open(int index, DeviceOptions options) {
      if (ToyDriver.OPEN.get() == 0) {
        System.out.println(LINE);
      }
      return super.open(index, options);
    }
  }

  /** Returns a class path entry that registers {@code type}. */
  static Path register(Class<? extends Backend> type, Path parent) throws IOException {
    Path entry = parent.resolve("my backend");
    Path services = Files.createDirectories(entry.resolve("META-INF/services"));
    Files.writeString(services.resolve(Backend.class.getName()), type.getName());
    return entry;
  }

  @Override
  public String name() {
    return "toy";
  }

  @Override
  public List<DeviceInfo> devices() {
    return Arrays.stream(Fault.values()).map(ToyBackend::describe).toList();
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    ToyDriver.OPEN.incrementAndGet();
    return new ToyDriver(Fault.values()[index]);
  }

  @Override
  public Optional<String> visibleDevicesVariable(int index) {
    return Optional.of("TOY_VISIBLE_DEVICES");
  }

  private static DeviceInfo describe(Fault fault) {
    DeviceInfo.Builder info =
        DeviceInfo.builder("toy", fault.ordinal(), NAME)
            .driver("a stand-in <script>alert(1)</script>")
            .totalBytes(1L << 30)
            .lack(Capability.KERNELS, "toys have no compiler");
    return (fault == Fault.SKIPS_KERNELS ? info.support(Capability.KERNELS) : info).build();
  }
}
