package dev.ferry.runtime;

import static java.util.Objects.requireNonNull;

import dev.ferry.Access;
import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.internal.PinnedAddresses;
import dev.ferry.internal.PlainStorage;
import dev.ferry.internal.Shape;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.PinnedStorage;
import dev.ferry.runtime.memory.ForeignArrays;
import java.lang.foreign.MemorySegment;

/** Checks memory that is not Ferry's, and makes arrays of it (ADOPT-1, PIN-1). */
final class Foreign {
  /** No address or buffer reaches this far, and sums below it cannot overflow. */
  private static final long MAX_BYTES = 1L << 62;

  private Foreign() {}

  static <T> DeviceArray<T> adopt(
      RuntimeDevice device,
      Object handle,
      long byteOffset,
      Runnable release,
      DataType<T> type,
      Access access,
      Shape shape) {
    requireNonNull(handle, "handle");
    requireNonNull(release, "release");
    requireNonNull(access, "access");
    DeviceState state = device.state();
    state.checkUsable();
    state.require(Capability.ADOPT);
    if (byteOffset < 0 || shape.spanBytes() > MAX_BYTES - byteOffset) {
      throw new IllegalArgumentException(
          "No memory has %s bytes from byte %s".formatted(shape.spanBytes(), byteOffset));
    }
    MemorySegment segment = handle instanceof MemorySegment bytes ? bytes : null;
    if (segment != null && shape.length() > 0) {
      checkSegment(segment, "adopt");
      if (segment.isReadOnly() && access != Access.READ_ONLY) {
        throw new IllegalArgumentException("A read-only segment cannot be adopted as " + access);
      }
    }
    ForeignArrays.Adopted adopted =
        state.whileAlive(
            () ->
                state
                    .allocator()
                    .adopt(handle, byteOffset, shape.spanBytes(), type.byteSize(), release));
    ArrayStorage storage =
        new ArrayStorage(state, adopted.allocation(), segment == null ? null : segment.scope());
    return new DeviceView<>(device, storage, type, shape.at(adopted.byteOffset()), access);
  }

  static <T> HostPinnedArray<T> pin(RuntimeDevice device, View<T, ?, ?> host) {
    DeviceState state = device.state();
    state.checkUsable();
    state.require(Capability.PIN);
    host.checkOpen();
    host.checkContiguous("pin");
    if (!(host.storage() instanceof PlainStorage plain)) {
      throw new IllegalStateException(host + " is pinned already");
    }
    long byteOffset = host.length() == 0 ? 0 : host.shape().byteOffset();
    MemorySegment bytes = plain.bytes().asSlice(byteOffset, host.byteSize());
    checkSegment(bytes, "pin");
    PinnedStorage storage = state.whileAlive(() -> pin(state, bytes));
    storage.rename(host.name());
    return new PinnedView<>(device, storage, host.type(), host.shape().at(0), host.access());
  }

  private static PinnedStorage pin(DeviceState state, MemorySegment bytes) {
    PinnedStorage storage = new PinnedStorage(state, state.allocator().pin(bytes), bytes.scope());
    if (bytes.byteSize() > 0) {
      PinnedAddresses.addCallers(bytes.address(), bytes.byteSize(), storage);
    }
    return storage;
  }

  private static void checkSegment(MemorySegment segment, String call) {
    if (!segment.isNative()) {
      throw new IllegalArgumentException(
          call + " needs native memory, because the collector moves Java arrays. Use an Arena");
    }
    if (!segment.scope().isAlive()) {
      throw new IllegalStateException(call + " was given a segment whose arena is closed");
    }
  }
}
