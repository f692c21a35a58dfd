package dev.ferry.cli.certify;

import dev.ferry.BackendInfo;
import dev.ferry.BackendUnavailableException;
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
    List<String> items =
        wanted.stream()
            .map(
                item ->
                    present.stream().anyMatch(each -> names(item, each))
                        ? item
                        : resolve(item, present))
            .toList();
    return new Survey(
        backends, Task.plan(devices.stream().filter(device -> isIn(items, device)).toList()));
  }

  /** For a selector such as "gpu", or a mistake. The listing has shown that looking is safe. */
  private static String resolve(String item, List<String> present) {
    try {
      return Ferry.select(item).selector();
    } catch (BackendUnavailableException e) {
      throw new IllegalArgumentException(
          e.getMessage() + " The devices are: " + String.join(", ", present) + ".", e);
    }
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
