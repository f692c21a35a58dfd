package dev.ferry.cli.certify;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import dev.ferry.BackendInfo;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.cli.devices.Inventory;
import dev.ferry.cli.shell.DeviceFacts;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The backends that were found, and the selectors of the devices to certify. */
record Survey(List<Inventory.Backend> backends, List<String> targets) {
  /**
   * Reads the output of {@code devices --json}, unless it is something else.
   *
   * @param wanted backends and devices, or nothing for all
   * @throws IllegalArgumentException if one of {@code wanted} is not there
   */
  static Optional<Survey> parse(String json, List<String> wanted) {
    try {
      return Optional.ofNullable(new Gson().fromJson(json, Inventory.class))
          .map(inventory -> of(inventory.backends(), wanted));
    } catch (JsonParseException _) {
      return Optional.empty();
    }
  }

  /** For when a driver crashed the listing. Names load no driver, and the others may be sound. */
  static Survey byName(List<String> wanted) {
    List<String> names = Ferry.backends().stream().map(BackendInfo::name).toList();
    return new Survey(List.of(), wanted.isEmpty() ? names : wanted);
  }

  private static Survey of(List<Inventory.Backend> backends, List<String> wanted) {
    // GPUs come first, since the time may not reach to the end.
    List<DeviceFacts> devices =
        backends.stream()
            .flatMap(backend -> backend.devices().stream())
            .sorted(Comparator.comparing(device -> device.kind() != DeviceInfo.Kind.GPU))
            .toList();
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
        backends,
        present.stream()
            .filter(
                selector -> wanted.isEmpty() || wanted.stream().anyMatch(w -> names(w, selector)))
            .toList());
  }

  private static boolean names(String item, String selector) {
    return selector.equals(item) || selector.startsWith(item + ":");
  }
}
