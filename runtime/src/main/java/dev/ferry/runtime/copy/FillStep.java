package dev.ferry.runtime.copy;

import static java.util.Objects.requireNonNull;

import dev.ferry.Profile.Activity;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Draft;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.QueuedStep;
import dev.ferry.runtime.host.ElementBytes;
import dev.ferry.runtime.host.HostFill;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Use;
import dev.ferry.runtime.plan.CopyPlan;
import dev.ferry.spi.GraphNode;
import java.lang.foreign.MemorySegment;
import java.util.function.BiConsumer;

/**
 * A prepared fill of one of a device's arrays.
 *
 * @param <T> the Java type of the elements
 */
public final class FillStep<T> implements QueuedStep {
  private final DeviceState device;
  private final View<T, ?, ?> target;
  private final T value;
  private final byte[] pattern;
  private final CopyPlan plan;

  /** Checks a fill of a device or pinned array of {@code device}. */
  public FillStep(DeviceState device, View<T, ?, ?> target, T value) {
    pattern = ElementBytes.of(target.type(), requireNonNull(value, "value"));
    target.checkWritable();
    this.device = device;
    this.target = target;
    this.value = value;
    plan =
        isEmpty() ? CopyPlan.contiguous(0, 0, 0) : CopyPlan.between(target.shape(), target.shape());
  }

  private Block block() {
    return ((ArrayStorage) target.storage()).block();
  }

  @Override
  public void forEachView(BiConsumer<View<?, ?, ?>, Use> action) {
    action.accept(target, Use.WRITE);
  }

  @Override
  public boolean isEmpty() {
    return target.length() == 0;
  }

  @Override
  public void run(Lane lane) {
    Fills.fill(lane, target, value);
  }

  @Override
  public Activity activity() {
    return Activity.FILL;
  }

  @Override
  public long bytes() {
    return target.byteSize();
  }

  @Override
  public boolean fitsADraft() {
    return device.runsOnHost() || !block().isPinned();
  }

  @Override
  public void issue(Commands queue) {
    device.transfers().fill(queue, block(), plan, pattern);
  }

  @Override
  public void addTo(Draft draft) {
    if (device.runsOnHost()) {
      MemorySegment bytes = block().segment();
      draft.add(() -> HostFill.fill(bytes, plan, pattern));
    } else {
      draft.add(new GraphNode.Fill(plan.targetRegion(block().memory()), pattern));
    }
  }
}
