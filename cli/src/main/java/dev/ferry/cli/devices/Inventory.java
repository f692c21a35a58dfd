package dev.ferry.cli.devices;

import dev.ferry.BackendInfo;
import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.Placement;
import dev.ferry.blas.Blas;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.Text;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What {@code ferry devices} found. The components are the JSON's fields.
 *
 * @param auto the device that {@code auto} picks
 * @param selected the device that this process's settings pick, unless they pick none
 */
public record Inventory(
    int formatVersion,
    String ferryVersion,
    List<Backend> backends,
    @Nullable String auto,
    @Nullable Selected selected) {

  /** A backend with its devices, or the reason that it has none. */
  public record Backend(
      String name,
      boolean available,
      @Nullable String unavailableReason,
      List<DeviceFacts> devices) {

    static Backend of(BackendInfo info) {
      return new Backend(
          info.name(),
          !info.devices().isEmpty(),
          info.unavailableReason().orElse(null),
          info.devices().stream()
              .map(device -> DeviceFacts.of(device).with(products(device)))
              .toList());
    }

    private static DeviceFacts.Products products(DeviceInfo device) {
      try {
        return new DeviceFacts.Products(
            Blas.nameFor(device), Blas.fallbackReason(device).orElse(null));
      } catch (IllegalArgumentException e) {
        // The list is what helps most when a setting is wrong.
        return new DeviceFacts.Products("none", e.getMessage());
      }
    }

    /** Returns the lines for people to read. */
    public String text() {
      String reason = unavailableReason == null ? "" : ": unavailable: " + unavailableReason;
      StringBuilder text = new StringBuilder(Text.oneLine(name + reason)).append('\n');
      devices.forEach(device -> describe(device, text));
      return text.toString();
    }
  }

  /** A device, and this process's place on it. */
  public record Selected(
      String device, int localRank, int subscription, @Nullable String visibleDevices) {
    static Selected of(Device device) {
      Placement placement = device.placement();
      return new Selected(
          device.info().selector(),
          placement.localRank(),
          placement.subscription(),
          placement.visibleDevices().orElse(null));
    }
  }

  static Inventory take(@Nullable Selected selected) {
    List<Backend> backends = Ferry.backends().stream().map(Backend::of).toList();
    return new Inventory(1, Ferry.version(), backends, automatic(), selected);
  }

  private static @Nullable String automatic() {
    try {
      return Ferry.select("auto").selector();
    } catch (BackendUnavailableException _) {
      return null;
    }
  }

  /** Returns the list for people to read. */
  String text() {
    StringBuilder text = new StringBuilder();
    backends.forEach(backend -> text.append(backend.text()));
    text.append("\nauto picks ").append(auto == null ? "nothing" : auto).append('\n');
    if (selected != null) {
      String visible = selected.visibleDevices();
      text.append(
          Text.format(
              "selected: %s, local rank %d, subscription %d%s\n",
              selected.device(),
              selected.localRank(),
              selected.subscription(),
              visible == null ? "" : ", " + Text.oneLine(visible)));
    }
    return text.toString();
  }

  private static void describe(DeviceFacts device, StringBuilder text) {
    text.append("  ").append(device.title()).append('\n');
    field(text, "kind", device.kind().name());
    field(text, "driver", device.driver());
    field(
        text,
        "memory",
        Text.byteSize(device.totalBytes())
            + ", largest array "
            + Text.byteSize(device.maxAllocationBytes()));
    device
        .capabilities()
        .forEach(
            (capability, support) ->
                field(
                    text,
                    capability.name().toLowerCase(Locale.ROOT).replace('_', ' '),
                    support.supported() ? "yes" : "no: " + support.reason()));
    DeviceFacts.Products blas = device.blas();
    if (blas != null) {
      String reason = blas.fallbackReason();
      field(text, "blas", blas.name() + (reason == null ? "" : ": " + reason));
    }
  }

  private static void field(StringBuilder text, String name, String value) {
    text.append(Text.format("    %-16s %s\n", name, Text.oneLine(value)));
  }
}
