package dev.ferry.runtime.interop;

import static java.util.Objects.requireNonNull;

import dev.ferry.Capability;
import dev.ferry.NativeAction;
import dev.ferry.NdArray;
import dev.ferry.Profile.Activity;
import dev.ferry.internal.Storage;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Use;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs a native action as an operation on the arrays that it lists. */
public final class Interop {
  private Interop() {}

  /** Runs {@code action} on a stream (NATIVE-1, NATIVE-2). */
  public static void run(
      Lane lane,
      List<? extends NdArray<?>> reads,
      List<? extends NdArray<?>> writes,
      NativeAction action) {
    requireNonNull(action, "action");
    DeviceState device = lane.device();
    lane.checkUsable();
    device.require(Capability.INTEROP);
    List<View<?, ?, ?>> read = listed(device, requireNonNull(reads, "reads"));
    List<View<?, ?, ?>> written = listed(device, requireNonNull(writes, "writes"));
    read.forEach(View::checkReadable);
    written.forEach(View::checkWritable);
    List<View<?, ?, ?>> all = new ArrayList<>(written);
    all.addAll(read);

    AtomicReference<@Nullable Throwable> thrown = new AtomicReference<>();
    lane.begin();
    try {
      read.forEach(view -> use(lane, view, Use.READ));
      written.forEach(view -> use(lane, view, Use.WRITE));
      lane.register();
      Commands queue = lane.onQueue();
      queue.admit();
      if (device.runsOnHost()) {
        queue.drain();
      }
      queue.interop(
          () ->
              Callbacks.run(
                  "a native action", () -> thrown.set(attempt(action, device, queue, all))));
      lane.finish(
          Activity.INTEROP,
          all.isEmpty() ? Storage.UNNAMED : all.getFirst().name(),
          all.stream().distinct().mapToLong(View::byteSize).sum());
    } finally {
      lane.end();
    }
    Throwable failure = thrown.get();
    if (failure != null) {
      throw Callbacks.unchecked(failure);
    }
  }

  private static @Nullable Throwable attempt(
      NativeAction action, DeviceState device, Commands queue, List<View<?, ?, ?>> arrays) {
    try (Scope scope = new Scope(device, queue, arrays)) {
      action.run(scope);
      return null;
    } catch (Throwable thrown) {
      return thrown;
    }
  }

  private static List<View<?, ?, ?>> listed(DeviceState device, List<? extends NdArray<?>> arrays) {
    List<View<?, ?, ?>> views = new ArrayList<>();
    for (NdArray<?> array : arrays) {
      View<?, ?, ?> view = View.of(array, "array");
      view.checkOpen();
      if (!(view.storage() instanceof ArrayStorage storage) || storage.home() != device) {
        throw new IllegalArgumentException(
            "interop takes the device and pinned arrays of %s alone, and %s is not one"
                .formatted(device.info(), view));
      }
      views.add(view);
    }
    return views;
  }

  private static void use(Lane lane, View<?, ?, ?> view, Use use) {
    lane.use(((ArrayStorage) view.storage()).allocation(), view.shape(), use);
  }
}
