package dev.ferry.runtime.copy;

import dev.ferry.Profile.Activity;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Draft;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.QueuedStep;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Use;
import dev.ferry.runtime.plan.CopyPlan;
import dev.ferry.runtime.transfer.HostMoves;
import dev.ferry.runtime.transfer.Merger;
import dev.ferry.spi.GraphNode;
import java.lang.foreign.MemorySegment;
import java.util.function.BiConsumer;

/** A prepared copy between two of one device's arrays. */
public final class CopyStep implements QueuedStep {
  /** A draft keeps room to set an overlapping copy aside, up to this size. */
  private static final long MAX_ASIDE_BYTES = 1 << 20;

  /** On the host, a contiguous copy up to this size is not worth sharing among threads. */
  private static final long PLAIN_BYTES = 64 << 10;

  private final DeviceState device;
  private final View<?, ?, ?> source;
  private final View<?, ?, ?> target;
  private final CopyPlan plan;
  private final boolean overlaps;

  /** Checks a copy between device or pinned arrays of {@code device}. */
  public CopyStep(DeviceState device, View<?, ?, ?> source, View<?, ?, ?> target) {
    Copies.check(source, target);
    this.device = device;
    this.source = source;
    this.target = target;
    plan =
        isEmpty() ? CopyPlan.contiguous(0, 0, 0) : CopyPlan.between(source.shape(), target.shape());
    overlaps = source.storage() == target.storage() && source.shape().overlaps(target.shape());
  }

  private static Block blockOf(View<?, ?, ?> view) {
    return ((ArrayStorage) view.storage()).block();
  }

  @Override
  public void forEachView(BiConsumer<View<?, ?, ?>, Use> action) {
    action.accept(source, Use.READ);
    action.accept(target, Use.WRITE);
  }

  @Override
  public boolean isEmpty() {
    return source.length() == 0;
  }

  @Override
  public void run(Lane lane) {
    Copies.copy(lane, source, target);
  }

  @Override
  public Activity activity() {
    return Copies.activity(source, target);
  }

  @Override
  public long bytes() {
    return source.byteSize();
  }

  @Override
  public boolean fitsADraft() {
    if (overlaps && bytes() > Math.min(MAX_ASIDE_BYTES, device.allocator().scratch().slotBytes())) {
      return false;
    }
    boolean fromHost = blockOf(source).isPinned();
    boolean toHost = blockOf(target).isPinned();
    return device.runsOnHost()
        || (plan.rank() == 0 ? !(fromHost && toHost) : !(fromHost || toHost));
  }

  @Override
  public boolean mayBeMerged() {
    return !overlaps
        && source.shape().sharesLayoutWith(target.shape())
        && Merger.suits(blockOf(source), blockOf(target), bytes());
  }

  @Override
  public void issue(Commands queue) {
    device.transfers().move(queue, blockOf(source), blockOf(target), plan, null);
  }

  @Override
  public void addTo(Draft draft) {
    Block from = blockOf(source);
    Block to = blockOf(target);
    if (device.runsOnHost()) {
      draft.add(task(from.segment(), to.segment()));
    } else if (overlaps) {
      Block aside = draft.workspace(bytes());
      draft.add(node(from, aside, plan.packing(0)));
      draft.add(node(aside, to, plan.unpacking(0)));
    } else {
      draft.add(node(from, to, plan));
    }
  }

  private Runnable task(MemorySegment from, MemorySegment to) {
    if (plan.rank() > 0 || bytes() > PLAIN_BYTES) {
      return () -> HostMoves.move(from, to, plan);
    }
    MemorySegment read = from.asSlice(plan.sourceOffset(), bytes());
    MemorySegment written = to.asSlice(plan.targetOffset(), bytes());
    return () -> written.copyFrom(read);
  }

  private static GraphNode node(Block from, Block to, CopyPlan plan) {
    return new GraphNode.Copy(plan.sourceRegion(from.memory()), plan.targetRegion(to.memory()));
  }
}
