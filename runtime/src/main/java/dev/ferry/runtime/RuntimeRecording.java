package dev.ferry.runtime;

import static java.util.Objects.requireNonNull;

import dev.ferry.Device;
import dev.ferry.Recording;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.Step;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.replay.Script;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A recording, as applications see it. */
final class RuntimeRecording implements Recording {
  private static final int CLOSED = Integer.MIN_VALUE;

  private final RuntimeDevice device;
  private final List<Step> steps;
  private final Script script;

  /** The recordings that this one replays, at any depth. */
  private final List<RuntimeRecording> included;

  /** The calls of replay that are under way, plus {@link #CLOSED} once it is. */
  private final AtomicInteger callers = new AtomicInteger();

  RuntimeRecording(RuntimeDevice device, List<Step> steps, Collection<RuntimeRecording> included) {
    this.device = device;
    this.steps = List.copyOf(steps);
    this.included = List.copyOf(included);
    script = new Script(this.steps, device.lambdas().newFuser(), device.bundles());
  }

  /** Returns {@code recording}, if a stream of {@code device} may replay it now. */
  static RuntimeRecording of(Recording recording, RuntimeDevice device) {
    if (!(requireNonNull(recording, "recording") instanceof RuntimeRecording own)) {
      throw new IllegalArgumentException(
          "A recording must come from Device.record, but this is a "
              + recording.getClass().getName());
    }
    if (own.device != device) {
      throw new IllegalArgumentException(
          "A stream of %s cannot replay another device's recording, from %s"
              .formatted(device, own.device));
    }
    if (own.callers.get() < 0) {
      throw own.closed();
    }
    for (int i = 0; i < own.included.size(); i++) {
      if (own.included.get(i).callers.get() < 0) {
        throw new IllegalStateException(
            "The %s replays a %s, which is closed".formatted(own, own.included.get(i)));
      }
    }
    return own;
  }

  private IllegalStateException closed() {
    return new IllegalStateException("The " + this + " is closed");
  }

  List<Step> steps() {
    return steps;
  }

  List<RuntimeRecording> included() {
    return included;
  }

  void replay(Lane lane) {
    if (callers.getAndUpdate(count -> count < 0 ? count : count + 1) < 0) {
      throw closed();
    }
    try {
      script.replay(lane);
    } finally {
      if (callers.decrementAndGet() == CLOSED) {
        script.retire();
      }
    }
  }

  @Override
  public Device device() {
    return device;
  }

  @Override
  public void close() {
    Callbacks.checkOutside();
    if (callers.getAndUpdate(count -> count | CLOSED) == 0) {
      script.retire();
    }
  }

  @Override
  public String toString() {
    return "recording of %s operation%s on %s"
        .formatted(steps.size(), steps.size() == 1 ? "" : "s", device);
  }
}
