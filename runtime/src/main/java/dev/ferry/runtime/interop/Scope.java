package dev.ferry.runtime.interop;

import static java.util.Objects.requireNonNull;

import dev.ferry.NativeScope;
import dev.ferry.NdArray;
import dev.ferry.internal.Storage;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.order.Commands;
import java.lang.foreign.Arena;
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
    return Handles.pick(device, type, "context", device.driver().nativeHandles());
  }

  @Override
  public <H> H stream(Class<H> type) {
    checkOpen();
    return Handles.pick(device, type, "stream", queue.nativeHandles());
  }

  @Override
  public <H> H memory(NdArray<?> array, Class<H> type) {
    return Handles.memory(checkListed(array), type, () -> arena);
  }

  @Override
  public long byteOffset(NdArray<?> array) {
    return Handles.byteOffset(checkListed(array));
  }

  @Override
  public <R extends AutoCloseable> R resource(Class<R> key, Callable<R> factory) {
    checkOpen();
    return device.resources().get(requireNonNull(key, "key"), requireNonNull(factory, "factory"));
  }

  private View<?, ?, ?> checkListed(NdArray<?> array) {
    View<?, ?, ?> view = View.of(array, "array");
    checkOpen();
    for (View<?, ?, ?> outer : listedByStorage.getOrDefault(view.storage(), List.of())) {
      if (Handles.encloses(outer, view)) {
        return view;
      }
    }
    throw new IllegalArgumentException(
        "%s is not among the arrays that this action listed, %s".formatted(view, listed));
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
