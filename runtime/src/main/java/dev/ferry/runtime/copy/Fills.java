package dev.ferry.runtime.copy;

import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceException;
import dev.ferry.Profile.Activity;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.host.ElementBytes;
import dev.ferry.runtime.host.HostFill;
import dev.ferry.runtime.plan.CopyPlan;

/** Checks a fill, and picks its way by where its target lies. */
public final class Fills {
  private Fills() {}

  /** Sets every element of {@code target} on a stream (FILL-1). */
  public static <T> void fill(Lane lane, View<T, ?, ?> target, T value) {
    byte[] pattern = ElementBytes.of(target.type(), requireNonNull(value, "value"));
    lane.checkUsable();
    target.checkWritable();
    try {
      route(lane, target, pattern);
    } catch (DeviceException e) {
      throw lane.device().explain(e, "the other device, which has the target of the fill");
    }
  }

  private static void route(Lane lane, View<?, ?, ?> target, byte[] pattern) {
    Side side = Side.of(target);
    if (target.length() == 0) {
      return;
    }
    CopyPlan plan = CopyPlan.between(side.shape(), side.shape());
    if (side.isForeignTo(lane.device())) {
      Detached.fill(lane, side, plan, pattern, target.name());
      return;
    }
    boolean prefersHost =
        side.storage() == null || (!side.isOnDevice() && !lane.device().runsOnHost());
    lane.begin();
    try {
      if (side.storage() != null) {
        lane.use(side.array().allocation(), side.shape(), Lane.writing(side.shape()));
      }
      if (prefersHost) {
        lane.allowHost();
      }
      lane.register();
      if (prefersHost && lane.isReady()) {
        lane.onHost();
        HostFill.fill(side.segment(), plan, pattern);
      } else {
        lane.device().transfers().fill(lane.onQueue(), side.array().block(), plan, pattern);
      }
      lane.finish(Activity.FILL, target.name(), plan.byteSize());
    } finally {
      lane.end();
    }
  }
}
