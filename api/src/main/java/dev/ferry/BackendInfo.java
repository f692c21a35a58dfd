package dev.ferry;

import java.util.List;
import java.util.Optional;

/** A backend on the class or module path: its devices, or why it has none. No method waits. */
public interface BackendInfo {
  /** Returns the name that selects it, or the class's name if the provider is broken. */
  String name();

  /** Returns its devices, of which there are none if it is unavailable. */
  List<DeviceInfo> devices();

  /** Returns one line that says why it cannot be used and what to do, if it cannot. */
  Optional<String> unavailableReason();
}
