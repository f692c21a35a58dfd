package dev.ferry.cli.shell;

import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A device as every report describes it. The components are the JSON's fields.
 *
 * @param standIn whether the driver says that it only imitates the hardware
 * @param blas what multiplies matrices there, in the reports that look for it
 */
public record DeviceFacts(
    String selector,
    int index,
    String name,
    DeviceInfo.Kind kind,
    String driver,
    boolean standIn,
    long totalBytes,
    long maxAllocationBytes,
    Map<Capability, Support> capabilities,
    @Nullable Products blas) {

  /** What every report says beside a stand-in. */
  public static final String STAND_IN = "STAND-IN DRIVER: no real device ran this";

  /** Whether a device has a capability, and if not, why. */
  public record Support(boolean supported, @Nullable String reason) {}

  /** The name of what {@code Blas.of} gives, and why if that is no library. */
  public record Products(String name, @Nullable String fallbackReason) {}

  /** Describes {@code info}. */
  public static DeviceFacts of(DeviceInfo info) {
    Map<Capability, Support> capabilities = new LinkedHashMap<>();
    for (Capability capability : Capability.values()) {
      capabilities.put(
          capability,
          new Support(info.supports(capability), info.unsupportedReason(capability).orElse(null)));
    }
    return new DeviceFacts(
        info.selector(),
        info.index(),
        info.name(),
        info.kind(),
        info.driver(),
        (info.name() + " " + info.driver()).toLowerCase(Locale.ROOT).contains("stand-in"),
        info.totalBytes(),
        info.maxAllocationBytes(),
        capabilities,
        null);
  }

  /** Returns these facts with what multiplies matrices. */
  public DeviceFacts with(Products products) {
    return new DeviceFacts(
        selector,
        index,
        name,
        kind,
        driver,
        standIn,
        totalBytes,
        maxAllocationBytes,
        capabilities,
        products);
  }

  /** Returns the selector and the name as one printable line. */
  public String title() {
    return Text.oneLine(selector + " (" + name + ")") + (standIn ? " [" + STAND_IN + "]" : "");
  }
}
