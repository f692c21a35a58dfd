package dev.ferry.spi;

import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A family of devices, found by {@link java.util.ServiceLoader}. Its constructor must load nothing,
 * because Ferry makes every backend each time it looks for one.
 */
public interface Backend {
  /** Returns the name that selects this backend: lower-case letters, digits, '-' and '_'. */
  String name();

  /**
   * Returns the devices, each at its own index, best first. It prints nothing ({@link
   * dev.ferry.spec.Rules#SELECT_3 SELECT-3}).
   *
   * @throws dev.ferry.BackendUnavailableException with one line on why there are none, and what to
   *     do
   */
  List<DeviceInfo> devices();

  /**
   * Opens one of {@link #devices()}, independently of any earlier call. Ferry applies the limits in
   * {@code options} itself.
   *
   * @throws dev.ferry.BackendUnavailableException if the device cannot be opened
   */
  Driver open(int index, DeviceOptions options);

  /** Returns the {@code ferry.*} properties that it reads, so that misspelt ones are reported. */
  default Set<String> properties() {
    return Set.of();
  }

  /** Returns the environment variable with which the vendor hides device {@code index}'s peers. */
  default Optional<String> visibleDevicesVariable(int index) {
    return Optional.empty();
  }
}
