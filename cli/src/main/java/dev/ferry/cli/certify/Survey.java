package dev.ferry.cli.certify;

import dev.ferry.BackendInfo;
import dev.ferry.Ferry;
import dev.ferry.cli.devices.Inventory;
import dev.ferry.cli.shell.DeviceFacts;
import java.util.List;

/** The backends that were found, and the work that follows. */
record Survey(List<Inventory.Backend> backends, List<Task> plan) {
  /**
   * Plans for {@code wanted}, which lists backends and devices, or nothing for all.
   *
   * @throws IllegalArgumentException if one of {@code wanted} is not there
   */
  static Survey of(List<Inventory.Backend> backends, List<String> wanted) {
    List<DeviceFacts> devices =
        backends.stream().flatMap(backend -> backend.devices().stream()).toList();
    List<String> present = devices.stream().map(DeviceFacts::selector).toList();
    for (String item : wanted) {
      if (present.stream().noneMatch(selector -> names(item, selector))) {
        String reason =
            backends.stream()
                .filter(backend -> !backend.available() && names(backend.name(), item))
                .map(backend -> " It is unavailable: " + backend.unavailableReason())
                .findFirst()
                .orElse("");
        throw new IllegalArgumentException(
            "There is no device '%s'.%s The devices are: %s."
                .formatted(item, reason, String.join(", ", present)));
      }
    }
    return new Survey(
        backends, Task.plan(devices.stream().filter(device -> isIn(wanted, device)).toList()));
  }

  /** For when a driver crashed the listing. Names load no driver, and the others may be sound. */
  static Survey byName(List<String> wanted) {
    List<String> names = Ferry.backends().stream().map(BackendInfo::name).toList();
    return new Survey(List.of(), Task.planBlind(wanted.isEmpty() ? names : wanted));
  }

  private static boolean isIn(List<String> wanted, DeviceFacts device) {
    return wanted.isEmpty() || wanted.stream().anyMatch(item -> names(item, device.selector()));
  }

  private static boolean names(String item, String selector) {
    return selector.equals(item) || selector.startsWith(item + ":");
  }
}
