package dev.ferry;

import static java.util.Objects.requireNonNull;

import dev.ferry.spi.Backend;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A backend that was found, with whatever it throws turned into a reason (SELECT-3). */
final class Provider implements BackendInfo {
  private static final Pattern NAME = Pattern.compile("(?!auto$)[a-z][a-z0-9_-]*");
  private static final String REMEDY = ". Update its jar, or take it off the path.";

  /** A service file that cannot be read may fail the same way at every step of the iterator. */
  private static final int MAX_PROVIDERS = 256;

  private final String name;
  private final @Nullable Backend backend;
  private final Set<String> properties;
  private @Nullable List<DeviceInfo> devices;
  private @Nullable String reason;
  private boolean unregistered;

  private Provider(String name, Backend backend) {
    this.name = name;
    this.backend = backend;
    properties = Set.copyOf(backend.properties());
  }

  private Provider(String name, String reason) {
    this.name = name;
    this.reason = oneLine(reason);
    backend = null;
    properties = Set.of();
    devices = List.of();
  }

  static Provider of(Backend backend) {
    String type = requireNonNull(backend, "backend").getClass().getName();
    try {
      String name = backend.name();
      return NAME.matcher(name).matches()
          ? new Provider(name, backend)
          : new Provider(type, "its name '" + name + "' cannot be used in a selector" + REMEDY);
    } catch (RuntimeException | Error e) {
      return new Provider(type, "it threw " + e + REMEDY);
    }
  }

  /** Makes every registered backend, and asks none for its devices. */
  static List<Provider> discover() {
    Map<String, Provider> found = new TreeMap<>();
    Iterator<ServiceLoader.Provider<Backend>> services =
        Services.of(Backend.class).stream().iterator();
    for (int count = 0; count < MAX_PROVIDERS; count++) {
      String type = "provider-" + count;
      try {
        if (!services.hasNext()) {
          break;
        }
        ServiceLoader.Provider<Backend> service = services.next();
        type = service.type().getName();
        Provider provider = of(service.get());
        found.merge(provider.name, provider, Provider::clash);
      } catch (ServiceConfigurationError | LinkageError e) {
        Throwable cause = e.getCause() == null ? e : e.getCause();
        // With no cause, the service file names a class that is not there.
        String advice = cause instanceof ServiceConfigurationError ? " " + Services.MERGING : "";
        found.put(type, new Provider(type, "it could not be created: " + cause + REMEDY + advice));
      }
    }
    for (String name : Services.OWN_BACKENDS.keySet()) {
      found.computeIfAbsent(name, Provider::ifUnregistered);
    }
    List<Provider> providers = new ArrayList<>(found.values());
    Settings.reportUnknown(providers);
    return providers;
  }

  private static @Nullable Provider ifUnregistered(String name) {
    Optional<String> reason =
        Services.unregistered(Backend.class, requireNonNull(Services.OWN_BACKENDS.get(name)));
    if (reason.isEmpty()) {
      return null;
    }
    Provider provider = new Provider(name, reason.get());
    provider.unregistered = true;
    return provider;
  }

  private Provider clash(Provider other) {
    return backend == null || other.backend == null
        ? this
        : new Provider(
            name,
            "both %s and %s have that name. Take one of them off the path."
                .formatted(backend.getClass().getName(), other.backend.getClass().getName()));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public synchronized List<DeviceInfo> devices() {
    if (devices == null) {
      devices = List.of();
      try {
        devices = checked(List.copyOf(backend().devices()));
      } catch (BackendUnavailableException e) {
        reason = oneLine(String.valueOf(e.getMessage()));
      } catch (RuntimeException | Error e) {
        reason = oneLine("listing its devices threw " + e + REMEDY);
      }
    }
    return devices;
  }

  /** Ferry opens a device by its description, so a wrong one would open another device. */
  private List<DeviceInfo> checked(List<DeviceInfo> listed) {
    if (listed.isEmpty()) {
      throw new BackendUnavailableException("it has no devices.");
    }
    for (int index = 0; index < listed.size(); index++) {
      String selector = listed.get(index).selector();
      if (!selector.equals(name + ":" + index)) {
        throw new BackendUnavailableException(
            "its device %s:%s calls itself %s%s".formatted(name, index, selector, REMEDY));
      }
    }
    return listed;
  }

  @Override
  public synchronized Optional<String> unavailableReason() {
    return devices().isEmpty() ? Optional.ofNullable(reason) : Optional.empty();
  }

  Backend backend() {
    return requireNonNull(backend);
  }

  Set<String> properties() {
    return properties;
  }

  /** Returns the devices, or throws with the reason that there are none. */
  List<DeviceInfo> usableDevices() {
    if (devices().isEmpty()) {
      throw new BackendUnavailableException(refusal());
    }
    return devices();
  }

  /** Returns the sentence that says why it has no devices. */
  String refusal() {
    return "Backend '" + name + "' is unavailable: " + unavailableReason().orElseThrow();
  }

  /** For a selection that passed this backend over: a fault of the build must not cost the GPU. */
  void warnIfUnregistered() {
    if (unregistered) {
      Settings.warnOnce(refusal());
    }
  }

  @Override
  public String toString() {
    return name + ": " + unavailableReason().orElseGet(() -> devices().toString());
  }

  private static String oneLine(String text) {
    String line = text.strip().replaceAll("\\s*\\R\\s*", " ");
    return line.endsWith(".") ? line : line + ".";
  }
}
