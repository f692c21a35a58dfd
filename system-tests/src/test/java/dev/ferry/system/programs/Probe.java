package dev.ferry.system.programs;

import dev.ferry.BackendInfo;
import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import java.util.Arrays;

/** Prints what each argument finds: the backends, the options, or a round trip on a device. */
public final class Probe {
  private Probe() {}

  /** Takes "backends", "options", "select", "default", and "open=SELECTOR". */
  public static void main(String[] requests) {
    for (String request : requests) {
      try {
        answer(request);
      } catch (BackendUnavailableException | IllegalArgumentException e) {
        System.out.println(e.getClass().getSimpleName() + ": " + e.getMessage());
      }
    }
  }

  private static void answer(String request) {
    switch (request) {
      case "backends" -> {
        for (BackendInfo backend : Ferry.backends()) {
          System.out.println(backend.name() + ": " + backend.unavailableReason().orElse("usable"));
        }
      }
      case "options" -> {
        DeviceOptions options = DeviceOptions.defaults();
        System.out.println(
            options.memoryLimit() + " " + options.pinnedLimit() + " " + options.usesPool());
      }
      case "select" -> System.out.println(Ferry.select().selector());
      case "default" -> roundTrip(Ferry.open());
      default -> roundTrip(Ferry.open(request.substring("open=".length())));
    }
  }

  private static void roundTrip(Device device) {
    int[] sent = {3, 1, 4, 1, 5};
    int[] received = new int[sent.length];
    try (device;
        DeviceArray<Integer> array = device.copyOf(HostArray.of(sent))) {
      device.defaultStream().copy(array, HostArray.of(received));
    }
    System.out.println(
        device.info().selector() + (Arrays.equals(sent, received) ? " works" : " lost the data"));
  }
}
