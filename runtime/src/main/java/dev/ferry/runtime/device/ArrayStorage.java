package dev.ferry.runtime.device;

import dev.ferry.internal.Storage;
import dev.ferry.runtime.memory.Allocation;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Callbacks;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The bytes of a device array, or of a pinned one. */
public sealed class ArrayStorage implements Storage permits PinnedStorage {
  private final DeviceState home;
  private final Allocation allocation;
  private final MemorySegment.@Nullable Scope scope;

  /** The bytes of {@code allocation}, which {@code home} made. */
  public ArrayStorage(DeviceState home, Allocation allocation) {
    this(home, allocation, null);
  }

  /** The caller's own bytes, which can no longer be used once a {@code scope} has ended. */
  public ArrayStorage(
      DeviceState home, Allocation allocation, MemorySegment.@Nullable Scope scope) {
    this.scope = scope;
    this.home = home;
    this.allocation = allocation;
  }

  /** Returns the device that made the array. */
  public final DeviceState home() {
    return home;
  }

  /** Returns the array's lease of its block. */
  public final Allocation allocation() {
    return allocation;
  }

  /** Returns the block that holds the bytes. */
  public final Block block() {
    return allocation.block();
  }

  /** Closes the array that owns these bytes (LIFE-1). */
  public final void close() {
    Callbacks.checkOutside();
    allocation.close();
  }

  @Override
  public final String name() {
    return allocation.name();
  }

  @Override
  public final void rename(String name) {
    allocation.rename(name);
  }

  @Override
  public final boolean isOpen() {
    return allocation.isOpen() && !home.isClosed() && (scope == null || scope.isAlive());
  }
}
