package dev.ferry.runtime.interop;

import static java.util.Objects.requireNonNull;

import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.PinnedStorage;
import dev.ferry.runtime.memory.Block;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Finds the native handles that actions and loans give out. */
final class Handles {
  private Handles() {}

  /** Returns whether {@code inner} lies in the range that encloses {@code outer}. */
  static boolean encloses(View<?, ?, ?> outer, View<?, ?, ?> inner) {
    return outer.storage() == inner.storage()
        && (inner.length() == 0
            || (outer.shape().byteOffset() <= inner.shape().byteOffset()
                && inner.shape().byteEnd() <= outer.shape().byteEnd()));
  }

  /** Returns the base of a view's allocation. If that is a segment, it ends with the arena. */
  static <H> H memory(View<?, ?, ?> view, Class<H> type, Supplier<Arena> arena) {
    ArrayStorage storage = (ArrayStorage) view.storage();
    DeviceState device = storage.home();
    // An empty view claims nothing, so nothing keeps its block from being freed.
    boolean empty = view.length() == 0;
    Block block = empty ? device.allocator().placeholder() : storage.block();
    List<Object> handles = new ArrayList<>(block.memory().nativeHandles());
    if (storage instanceof PinnedStorage || device.runsOnHost()) {
      handles.addFirst(
          empty || !type.isInstance(MemorySegment.NULL)
              ? MemorySegment.NULL
              : block.segment().reinterpret(storage.allocation().byteSize(), arena.get(), null));
    }
    return pick(device, type, "memory", handles);
  }

  /** Returns the distance from {@link #memory} to the view's first element. */
  static long byteOffset(View<?, ?, ?> view) {
    return view.length() == 0 ? 0 : view.shape().byteOffset();
  }

  /** Returns the first of {@code handles} that is of a class, or throws and lists their classes. */
  static <H> H pick(DeviceState device, Class<H> type, String what, List<Object> handles) {
    requireNonNull(type, "type");
    for (Object handle : handles) {
      if (type.isInstance(handle)) {
        return type.cast(handle);
      }
    }
    List<String> offered =
        handles.stream()
            .map(
                handle ->
                    (handle instanceof MemorySegment ? MemorySegment.class : handle.getClass())
                        .getName())
            .toList();
    throw new IllegalArgumentException(
        "Device %s has no %s of class %s. It offers %s"
            .formatted(device.info(), what, type.getName(), offered));
  }
}
