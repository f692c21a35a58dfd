package dev.ferry;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a device is and can do. It is immutable; backends make one with {@link #builder}. No method
 * waits.
 */
public final class DeviceInfo {
  /** The sort of hardware. */
  public enum Kind {
    /** A graphics processor, which automatic selection prefers. */
    GPU,
    /** The host's own processor. */
    CPU,
    /** Anything else. */
    OTHER
  }

  private final String backend;
  private final int index;
  private final String name;
  private final Kind kind;
  private final String driver;
  private final long totalBytes;
  private final long maxAllocationBytes;
  private final Map<Capability, String> lacking;

  private DeviceInfo(Builder builder) {
    backend = builder.backend;
    index = builder.index;
    name = builder.name;
    kind = builder.kind;
    driver = builder.driver;
    totalBytes = builder.totalBytes;
    maxAllocationBytes = Math.min(builder.maxAllocationBytes, totalBytes);
    lacking = Map.copyOf(builder.lacking);
  }

  /** Starts to describe device {@code index} of the backend named {@code backend}. */
  public static Builder builder(String backend, int index, String name) {
    return new Builder(backend, index, name);
  }

  /** Returns the name of the device's backend. */
  public String backend() {
    return backend;
  }

  /** Returns the device's position in its backend's list. */
  public int index() {
    return index;
  }

  /** Returns the selector that names this device, such as {@code cuda:1}. */
  public String selector() {
    return backend + ":" + index;
  }

  /** Returns the name that the driver gives the device. */
  public String name() {
    return name;
  }

  /** Returns the sort of hardware. */
  public Kind kind() {
    return kind;
  }

  /** Returns the driver's name and version, for people to read. */
  public String driver() {
    return driver;
  }

  /** Returns the size of the device's memory. */
  public long totalBytes() {
    return totalBytes;
  }

  /**
   * Returns the size of the largest device or pinned array ({@link dev.ferry.spec.Rules#ARRAY_1
   * ARRAY-1}).
   */
  public long maxAllocationBytes() {
    return maxAllocationBytes;
  }

  /** Returns whether the device has {@code capability}. */
  public boolean supports(Capability capability) {
    return !lacking.containsKey(capability);
  }

  /** Returns why the device lacks {@code capability}, if it does. */
  public Optional<String> unsupportedReason(Capability capability) {
    return Optional.ofNullable(lacking.get(capability));
  }

  /** Returns whether {@code other} is a description with the same values. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeviceInfo info && values().equals(info.values());
  }

  @Override
  public int hashCode() {
    return values().hashCode();
  }

  private List<Object> values() {
    return List.of(backend, index, name, kind, driver, totalBytes, maxAllocationBytes, lacking);
  }

  @Override
  public String toString() {
    return selector() + " (" + name + ")";
  }

  /** Collects a description. Only {@link #totalBytes} is required. */
  public static final class Builder {
    private final String backend;
    private final int index;
    private final String name;
    private final Map<Capability, String> lacking = new EnumMap<>(Capability.class);
    private Kind kind = Kind.OTHER;
    private String driver = "unknown";
    private long totalBytes;
    private long maxAllocationBytes = Long.MAX_VALUE;

    private Builder(String backend, int index, String name) {
      if (index < 0) {
        throw new IllegalArgumentException("A device index cannot be negative: " + index);
      }
      this.backend = requireNonNull(backend, "backend");
      this.index = index;
      this.name = requireNonNull(name, "name");
      for (Capability capability : Capability.values()) {
        lacking.put(capability, "the " + backend + " backend does not offer it");
      }
    }

    /** Sets the sort of hardware, which is otherwise {@code OTHER}. */
    public Builder kind(Kind kind) {
      this.kind = requireNonNull(kind, "kind");
      return this;
    }

    /** Sets the driver's name and version. */
    public Builder driver(String driver) {
      this.driver = requireNonNull(driver, "driver");
      return this;
    }

    /** Sets the size of the device's memory. */
    public Builder totalBytes(long totalBytes) {
      this.totalBytes = totalBytes;
      return this;
    }

    /** Sets the largest size that the driver is asked for, which is otherwise the total. */
    public Builder maxAllocationBytes(long maxAllocationBytes) {
      this.maxAllocationBytes = maxAllocationBytes;
      return this;
    }

    /** Adds a capability. A device has none until they are added. */
    public Builder support(Capability capability) {
      lacking.remove(requireNonNull(capability, "capability"));
      return this;
    }

    /** Says in one line why a capability is absent, and what would bring it. */
    public Builder lack(Capability capability, String reason) {
      lacking.put(capability, requireNonNull(reason, "reason"));
      return this;
    }

    /**
     * Returns the description.
     *
     * @throws IllegalArgumentException if either size is less than 1 KiB
     */
    public DeviceInfo build() {
      if (Math.min(totalBytes, maxAllocationBytes) < 1024) {
        throw new IllegalArgumentException(
            "totalBytes (%s) and maxAllocationBytes (%s) of '%s' must be at least 1024"
                .formatted(totalBytes, maxAllocationBytes, name));
      }
      return new DeviceInfo(this);
    }
  }
}
