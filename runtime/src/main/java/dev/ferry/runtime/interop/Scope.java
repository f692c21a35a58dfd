package dev.ferry.runtime.interop;

import static java.util.Objects.requireNonNull;

import dev.ferry.NativeScope;
import dev.ferry.NdArray;
import dev.ferry.internal.Shape;
import dev.ferry.internal.Storage;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.PinnedStorage;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Commands;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/** The handles of one native action, which end with it. */
final class Scope implements NativeScope, AutoCloseable {
  private final DeviceState device;
  private final Commands queue;
  private final List<View<?, ?, ?>> listed;
  private final Map<Storage, List<View<?, ?, ?>>> listedByStorage;
  private final Arena arena = Arena.ofConfined();
  private final Thread thread = Thread.currentThread();

  Scope(DeviceState device, Commands queue, List<View<?, ?, ?>> listed) {
    this.device = device;
    this.queue = queue;
    this.listed = listed;
    listedByStorage = listed.stream().collect(Collectors.groupingBy(View::storage));
  }

  @Override
  public <H> H context(Class<H> type) {
    checkOpen();
    return pick(type, "context", device.driver().nativeHandles());
  }

  @Override
  public <H> H stream(Class<H> type) {
    checkOpen();
    return pick(type, "stream", queue.nativeHandles());
  }

  @Override
  public <H> H memory(NdArray<?> array, Class<H> type) {
    View<?, ?, ?> view = checkListed(array);
    ArrayStorage storage = (ArrayStorage) view.storage();
    // An empty view claims nothing, so nothing keeps its block from being freed.
    boolean empty = view.length() == 0;
    Block block = empty ? device.allocator().placeholder() : storage.block();
    List<Object> handles = new ArrayList<>(block.memory().nativeHandles());
    if (storage instanceof PinnedStorage || device.runsOnHost()) {
      handles.addFirst(
          empty
              ? MemorySegment.NULL
              : block.segment().reinterpret(storage.allocation().byteSize(), arena, null));
    }
    return pick(type, "memory", handles);
  }

  @Override
  public long byteOffset(NdArray<?> array) {
    View<?, ?, ?> view = checkListed(array);
    return view.length() == 0 ? 0 : view.shape().byteOffset();
  }

  @Override
  public <R extends AutoCloseable> R resource(Class<R> key, Callable<R> factory) {
    checkOpen();
    return device.resources().get(requireNonNull(key, "key"), requireNonNull(factory, "factory"));
  }

  private View<?, ?, ?> checkListed(NdArray<?> array) {
    View<?, ?, ?> view = View.of(array, "array");
    checkOpen();
    Shape inner = view.shape();
    for (View<?, ?, ?> outer : listedByStorage.getOrDefault(view.storage(), List.of())) {
      if (inner.length() == 0
          || (outer.shape().byteOffset() <= inner.byteOffset()
              && inner.byteEnd() <= outer.shape().byteEnd())) {
        return view;
      }
    }
    throw new IllegalArgumentException(
        "%s is not among the arrays that this action listed, %s".formatted(view, listed));
  }

  private <H> H pick(Class<H> type, String what, List<Object> handles) {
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

  private void checkOpen() {
    if (!arena.scope().isAlive() || Thread.currentThread() != thread) {
      throw new IllegalStateException(
          "A NativeScope works only inside its action, on the action's thread");
    }
  }

  @Override
  public void close() {
    arena.close();
  }
}
