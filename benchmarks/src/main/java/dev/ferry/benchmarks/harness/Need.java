package dev.ferry.benchmarks.harness;

import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/** A condition for running a row. */
@FunctionalInterface
public interface Need {
  /** Rules out timing a stand-in driver, whose speed says nothing about a GPU. */
  Need REAL_DRIVER =
      (device, setting) ->
          isStandIn(device) && (setting.timed() || isIdle(device))
              ? Optional.of("needs a real driver, and this is a stand-in")
              : Optional.empty();

  /** Rules out a stand-in driver even for a check, as no other library runs on one. */
  Need NO_STAND_IN =
      that(device -> !isStandIn(device), "needs a real driver, and this is a stand-in");

  /** Asks for kernels. */
  Need KERNELS =
      (device, setting) ->
          device.unsupportedReason(Capability.KERNELS).map(why -> "needs kernels: " + why);

  /** Asks for doubles in kernels. */
  Need DOUBLES =
      (device, setting) ->
          device.unsupportedReason(Capability.FLOAT64_KERNELS).map(why -> "needs doubles: " + why);

  /** Asks for Aparapi, and a device for it. */
  Need APARAPI =
      real("opencl")
          .and(
              (device, setting) ->
                  setting.hasAparapi()
                      ? Optional.empty()
                      : Optional.of("needs --aparapi benchmarks/target/aparapi"));

  /** Returns why the row cannot run, if it cannot. */
  Optional<String> obstacle(DeviceInfo device, Setting setting);

  /** Returns the need for this and then {@code other}. */
  default Need and(Need other) {
    return (device, setting) -> obstacle(device, setting).or(() -> other.obstacle(device, setting));
  }

  /** Returns the need for a device that passes {@code test}. */
  static Need that(Predicate<DeviceInfo> test, String otherwise) {
    return (device, setting) -> test.test(device) ? Optional.empty() : Optional.of(otherwise);
  }

  /** Returns the need for one of the named backends. */
  static Need backend(String... names) {
    List<String> list = Arrays.asList(names);
    return that(
        device -> list.contains(device.backend()),
        "needs -Dferry.backend=" + String.join(" or ", list));
  }

  /** Returns the need for a real driver of one of the named backends. */
  static Need real(String... names) {
    return backend(names).and(REAL_DRIVER);
  }

  /** Returns whether the device is the CUDA driver that tests use in place of a GPU. */
  static boolean isStandIn(DeviceInfo device) {
    return says(device, "stand-in");
  }

  /** Returns whether the device is the stand-in in the mode where it moves no data. */
  static boolean isIdle(DeviceInfo device) {
    return isStandIn(device) && says(device, "idle");
  }

  private static boolean says(DeviceInfo device, String word) {
    return (device.name() + " " + device.driver()).toLowerCase(Locale.ROOT).contains(word);
  }
}
