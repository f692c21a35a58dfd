package dev.ferry;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Settings for one device. They are immutable: each {@code with} method returns a copy. No method
 * waits.
 */
public final class DeviceOptions {
  private final long memoryLimit;
  private final long pinnedLimit;
  private final boolean usesPool;
  private final boolean keepsAllocationStacks;
  private final boolean checksRaces;

  private DeviceOptions(
      long memoryLimit,
      long pinnedLimit,
      boolean usesPool,
      boolean keepsAllocationStacks,
      boolean checksRaces) {
    if (memoryLimit < 0 || pinnedLimit < 0) {
      throw new IllegalArgumentException(
          "A limit cannot be negative: " + Math.min(memoryLimit, pinnedLimit));
    }
    this.memoryLimit = memoryLimit;
    this.pinnedLimit = pinnedLimit;
    this.usesPool = usesPool;
    this.keepsAllocationStacks = keepsAllocationStacks;
    this.checksRaces = checksRaces;
  }

  /**
   * Returns the options that the system properties {@code ferry.memoryLimit}, {@code
   * ferry.pinnedLimit}, {@code ferry.pool} and {@code ferry.debug} give now.
   *
   * @throws IllegalArgumentException if one of them is malformed
   */
  public static DeviceOptions defaults() {
    return new DeviceOptions(
        Settings.limit(Settings.MEMORY_LIMIT).orElse(Long.MAX_VALUE),
        Settings.limit(Settings.PINNED_LIMIT).orElse(Long.MAX_VALUE),
        Settings.flag(Settings.POOL).orElse(true),
        Settings.flag(Settings.DEBUG).orElse(false),
        Settings.flag(Settings.DEBUG).orElse(false));
  }

  /** Limits the sum of the open device arrays' sizes ({@link dev.ferry.spec.Rules#MEM_1 MEM-1}). */
  public DeviceOptions withMemoryLimit(long bytes) {
    return new DeviceOptions(bytes, pinnedLimit, usesPool, keepsAllocationStacks, checksRaces);
  }

  /** Limits the sum of the open pinned arrays' sizes. */
  public DeviceOptions withPinnedLimit(long bytes) {
    return new DeviceOptions(memoryLimit, bytes, usesPool, keepsAllocationStacks, checksRaces);
  }

  /** Gives each array an allocation of its exact size and reuses none, for memory checkers. */
  public DeviceOptions withoutPool() {
    return new DeviceOptions(memoryLimit, pinnedLimit, false, keepsAllocationStacks, checksRaces);
  }

  /**
   * Remembers where each array was allocated, for the log of arrays left open ({@link
   * dev.ferry.spec.Rules#LIFE_5 LIFE-5}).
   */
  public DeviceOptions withAllocationStacks() {
    return new DeviceOptions(memoryLimit, pinnedLimit, usesPool, true, checksRaces);
  }

  /**
   * Fails the device when two items of a lambda touch one element and one of them writes it ({@link
   * dev.ferry.spec.Rules#LAMBDA_8 LAMBDA-8}). Only a device that runs on the host, such as cpu's,
   * can check, and it is then slow.
   */
  public DeviceOptions withRaceCheck() {
    return new DeviceOptions(memoryLimit, pinnedLimit, usesPool, keepsAllocationStacks, true);
  }

  /** Returns the limit on device arrays in bytes, which is {@code Long.MAX_VALUE} for none. */
  public long memoryLimit() {
    return memoryLimit;
  }

  /** Returns the limit on pinned arrays in bytes, which is {@code Long.MAX_VALUE} for none. */
  public long pinnedLimit() {
    return pinnedLimit;
  }

  /** Returns whether the memory of closed arrays is reused. */
  public boolean usesPool() {
    return usesPool;
  }

  /** Returns whether each array remembers where it was allocated. */
  public boolean keepsAllocationStacks() {
    return keepsAllocationStacks;
  }

  /** Returns whether lambdas are checked for races. */
  public boolean checksRaces() {
    return checksRaces;
  }

  /** Returns whether {@code other} is options with the same values. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeviceOptions options && values().equals(options.values());
  }

  @Override
  public int hashCode() {
    return values().hashCode();
  }

  private List<Object> values() {
    return List.of(memoryLimit, pinnedLimit, usesPool, keepsAllocationStacks, checksRaces);
  }

  @Override
  public String toString() {
    return "memory limit %s, pinned limit %s, pool %s, allocation stacks %s"
            .formatted(limit(memoryLimit), limit(pinnedLimit), usesPool, keepsAllocationStacks)
        + (checksRaces ? ", race check" : "");
  }

  private static String limit(long bytes) {
    return bytes == Long.MAX_VALUE ? "none" : bytes + " bytes";
  }
}
