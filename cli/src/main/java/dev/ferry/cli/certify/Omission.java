package dev.ferry.cli.certify;

import dev.ferry.Capability;
import dev.ferry.cli.devices.Inventory;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Something of which a certificate says nothing. The components are the JSON's fields.
 *
 * @param subject a device or a backend
 */
record Omission(String subject, String what, String reason) {
  static final String NO_KERNEL = "no kernel ran";

  /** Returns what the listing shows to be left out, when only {@code tested} have steps. */
  static List<Omission> of(List<Inventory.Backend> backends, List<String> tested) {
    List<Omission> omissions = new ArrayList<>();
    for (Inventory.Backend backend : backends) {
      List<DeviceFacts> devices = backend.devices();
      devices.stream()
          .filter(device -> tested.contains(device.selector()))
          .forEach(device -> omissions.addAll(lackedBy(device)));
      String others =
          devices.stream()
              .map(DeviceFacts::selector)
              .filter(selector -> !tested.contains(selector))
              .collect(Collectors.joining(", "));
      if (backend.unavailableReason() != null) {
        omissions.add(new Omission(backend.name(), "not tested", backend.unavailableReason()));
      } else if (!others.isEmpty()) {
        omissions.add(new Omission(others, "not tested", "not named by --backend"));
      }
    }
    return omissions;
  }

  private static List<Omission> lackedBy(DeviceFacts device) {
    DeviceFacts.Products blas = device.blas();
    Stream<Omission> library =
        Stream.ofNullable(blas == null ? null : blas.fallbackReason())
            .map(reason -> new Omission(device.selector(), "no BLAS library tested", reason));
    return Stream.concat(capabilitiesLackedBy(device), library).toList();
  }

  private static Stream<Omission> capabilitiesLackedBy(DeviceFacts device) {
    return device.capabilities().entrySet().stream()
        .filter(entry -> !entry.getValue().supported())
        .map(
            entry ->
                new Omission(
                    device.selector(),
                    entry.getKey() == Capability.KERNELS
                        ? NO_KERNEL
                        : entry.getKey() + " not tested",
                    String.valueOf(entry.getValue().reason())));
  }

  String row() {
    return Text.oneLine(subject + ": " + what + ": " + reason);
  }
}
