package dev.ferry.runtime.copy;

import static java.util.Objects.requireNonNull;

import dev.ferry.internal.PinnedAddresses;
import dev.ferry.internal.PlainStorage;
import dev.ferry.internal.Shape;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.PinnedStorage;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One end of a copy or a fill: a shape in an array's storage, or else in plain memory. Pinned bytes
 * that were wrapped again count as the pinned array's.
 */
record Side(
    @Nullable ArrayStorage storage, @Nullable MemorySegment plain, Shape shape, boolean isWrapped) {
  static Side of(View<?, ?, ?> view) {
    if (view.storage() instanceof ArrayStorage array) {
      array.home().failure().check();
      return new Side(array, null, view.shape(), false);
    }
    PlainStorage plain = (PlainStorage) view.storage();
    MemorySegment bytes = plain.bytes();
    Shape shape = view.shape();
    if (plain.pinnedOver(shape.byteOffset(), shape.spanBytes())
            instanceof PinnedAddresses.Entry entry
        && entry.storage() instanceof PinnedStorage pinned) {
      pinned.home().failure().check();
      return new Side(pinned, null, shape.at(plain.offsetIn(entry, shape.byteOffset())), true);
    }
    return new Side(null, bytes, shape, false);
  }

  /** Returns whether the caller must be finished with these bytes on return, although tracked. */
  boolean isForeignTo(DeviceState device) {
    return storage != null && (isWrapped || storage.home() != device);
  }

  /** Returns whether the caller passed a plain array, which no event holds back (COPY-4). */
  boolean isPlainToCaller() {
    return storage == null || isWrapped;
  }

  boolean isOnDevice() {
    return storage != null && !storage.block().isPinned();
  }

  boolean isAddressable() {
    return storage == null || storage.block().isAddressable();
  }

  ArrayStorage array() {
    return requireNonNull(storage);
  }

  /** Returns all the bytes of an addressable side. */
  MemorySegment segment() {
    return storage == null ? requireNonNull(plain) : storage.block().segment();
  }
}
