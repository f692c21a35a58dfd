package dev.ferry.blas;

import static java.util.Objects.requireNonNull;

import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import dev.ferry.blas.spi.BlasProvider;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** What a device gets, and why if that is no library. */
record Choice(Multiplier multiplier, Optional<String> fallbackReason) {
  static Choice of(DeviceInfo device) {
    Optional<String> noInterop =
        requireNonNull(device, "device").unsupportedReason(Capability.INTEROP);
    if (noInterop.isPresent()) {
      return portable("A library needs INTEROP, and " + noInterop.get());
    }
    List<String> reasons = new ArrayList<>();
    for (BlasProvider provider : providers()) {
      if (provider.backend().equals(device.backend())) {
        try {
          return new Choice(new LibraryCalls(provider.load(device)), Optional.empty());
        } catch (UnsupportedOperationException e) {
          reasons.add(e.getMessage());
        }
      }
    }
    return portable(
        reasons.isEmpty()
            ? "No BlasProvider is listed in META-INF/services for the %s backend."
                .formatted(device.backend())
            : String.join(" ", reasons));
  }

  private static Choice portable(String reason) {
    return new Choice(new Portable(), Optional.of(reason));
  }

  /** Whoever adds a provider means it to be used, so Ferry's own come last. */
  private static List<BlasProvider> providers() {
    String own = Choice.class.getPackageName() + ".vendor";
    return ServiceLoader.load(BlasProvider.class, BlasProvider.class.getClassLoader()).stream()
        .sorted(Comparator.comparing(provider -> provider.type().getPackageName().equals(own)))
        .map(ServiceLoader.Provider::get)
        .toList();
  }
}
