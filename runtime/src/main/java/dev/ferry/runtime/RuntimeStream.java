package dev.ferry.runtime;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Event;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.NativeAction;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.internal.View;
import dev.ferry.runtime.copy.Copies;
import dev.ferry.runtime.copy.Fills;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.interop.Interop;
import dev.ferry.runtime.kernel.Launches;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.order.Timeline;
import java.util.List;

/** A stream, as applications see it. */
final class RuntimeStream implements Stream {
  /** Who closes a stream (LIFE-4). */
  enum Closer {
    USER,
    DEVICE
  }

  private final RuntimeDevice device;
  private final Lane lane;
  private final Timeline timeline;
  private final Closer closer;

  RuntimeStream(RuntimeDevice device, Lane lane, Closer closer) {
    this.device = device;
    this.lane = lane;
    this.closer = closer;
    timeline = lane.timeline();
  }

  @Override
  public Device device() {
    return device;
  }

  @Override
  public String name() {
    return timeline.name();
  }

  @Override
  public <T> void copy(NdArray<T> source, NdArray<T> target) {
    Copies.copy(lane, View.of(source, "source"), View.of(target, "target"));
  }

  @Override
  public <T> void fill(NdArray<T> target, T value) {
    Fills.fill(lane, View.of(target, "target"), value);
  }

  @Override
  public void toDevice(HostArray<?> mapped) {
    Copies.copy(lane, View.of(mapped, "host array"), twinOf(mapped));
  }

  @Override
  public void fromDevice(HostArray<?> mapped) {
    Copies.copy(lane, twinOf(mapped), View.of(mapped, "host array"));
  }

  private View<?, ?, ?> twinOf(HostArray<?> host) {
    DeviceArray<?> twin =
        device
            .mapped(host)
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "%s does not lie inside an array that is mapped on %s. Call map first."
                            .formatted(host, device)));
    return View.of(twin, "twin");
  }

  @Override
  public void launch(Kernel kernel, long workItems, Object... arguments) {
    Launches.launch(lane, kernel, workItems, arguments);
  }

  @Override
  public void interop(
      List<? extends NdArray<?>> reads, List<? extends NdArray<?>> writes, NativeAction action) {
    Interop.run(lane, reads, writes, action);
  }

  @Override
  public Event record() {
    lane.checkUsable();
    lane.begin();
    try {
      return new RuntimeEvent(device.state(), timeline.commands().timedFence());
    } finally {
      lane.end();
    }
  }

  @Override
  public void waitFor(Event event) {
    RuntimeEvent own = RuntimeEvent.of(event);
    lane.checkUsable();
    if (own.device() != device.state()) {
      try {
        own.await();
      } catch (DeviceException e) {
        throw device.state().explain(e, "the event's device");
      }
      return;
    }
    lane.begin();
    try {
      timeline.waitFor(own.fence());
    } finally {
      lane.end();
    }
  }

  @Override
  public void synchronize() {
    lane.checkUsable();
    timeline.commands().await(timeline.fenceAfterAll());
  }

  @Override
  public void close() {
    Callbacks.checkOutside();
    if (closer == Closer.USER) {
      timeline.end();
    }
  }

  @Override
  public String toString() {
    return "stream '" + name() + "' of " + device;
  }
}
