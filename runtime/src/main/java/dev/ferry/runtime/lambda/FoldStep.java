package dev.ferry.runtime.lambda;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Profile.Activity;
import dev.ferry.compiler.fold.Launch;
import dev.ferry.compiler.fold.Plan;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Draft;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.QueuedStep;
import dev.ferry.runtime.memory.Block;
import dev.ferry.runtime.memory.Slot;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Use;
import dev.ferry.runtime.plan.CopyPlan;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** The launches of a reduction or a scan, which share a workspace and count as one operation. */
final class FoldStep implements QueuedStep {
  private static final byte[] ZERO = new byte[1];
  private static final long[] NO_RESULT = {};

  private final DeviceState device;
  private final LambdaCall call;
  private final Plan plan;
  private final List<Executable> executables = new ArrayList<>();

  FoldStep(DeviceState device, LambdaCall call, Plan plan, Target target) {
    this.device = device;
    this.call = call;
    this.plan = plan;
    for (Launch launch : plan.launches()) {
      executables.add(target.load(launch.program()));
    }
  }

  /** Returns the step of a fold that has no items. */
  static FoldStep empty(DeviceState device, LambdaCall call, Target target) {
    return new FoldStep(device, call, new Plan(List.of(), 0, false), target);
  }

  @Override
  public void forEachView(BiConsumer<View<?, ?, ?>, Use> action) {
    call.forEachView(action);
  }

  @Override
  public boolean isEmpty() {
    return executables.isEmpty();
  }

  @Override
  public void run(Lane lane) {
    run(lane, NO_RESULT);
  }

  /** Runs it, and waits for the words of the workspace that {@code result} has room for. */
  void run(Lane lane, long[] result) {
    lane.begin();
    try {
      call.register(lane);
      issue(lane.onQueue(), result);
      call.finish(lane);
    } finally {
      lane.end();
    }
  }

  @Override
  public Activity activity() {
    return Activity.KERNEL;
  }

  @Override
  public long bytes() {
    return call.bytes();
  }

  /** Only a sum needs a workspace of zeros, and no recording has one. */
  @Override
  public boolean fitsADraft() {
    return !plan.startsFromZero()
        && plan.launches().stream().allMatch(one -> Ledger.fitsOnePage(one.words(), one.weight()));
  }

  @Override
  public void issue(Commands queue) {
    issue(queue, NO_RESULT);
  }

  private void issue(Commands queue, long[] result) {
    long bytes = plan.workspaceWords() * Long.BYTES;
    try (Slot workspace = borrow(queue, bytes)) {
      if (plan.startsFromZero()) {
        device.transfers().fill(queue, workspace.block(), CopyPlan.contiguous(0, 0, bytes), ZERO);
      }
      for (int i = 0; i < executables.size(); i++) {
        executables.get(i).issue(queue, call.part(plan.launches().get(i), workspace.block()));
      }
      fetch(queue, workspace.block(), result);
    }
  }

  private Slot borrow(Commands queue, long bytes) {
    DeviceOutOfMemoryException cause = null;
    try {
      if (bytes <= device.allocator().scratch().slotBytes()) {
        return device.allocator().lendWorkspace(queue, bytes);
      }
    } catch (DeviceOutOfMemoryException e) {
      cause = e;
    }
    throw new DeviceOutOfMemoryException(
        "Device %s has no room for the %s bytes that the kernel at %s works in%s"
            .formatted(
                device.info(),
                bytes,
                call.binding().name(),
                cause == null ? "" : ": " + cause.getMessage()),
        cause);
  }

  private void fetch(Commands queue, Block workspace, long[] result) {
    MemorySegment words = MemorySegment.ofArray(result);
    if (result.length > 0 && workspace.isAddressable()) {
      queue.drain();
      words.copyFrom(workspace.segment().asSlice(0, words.byteSize()));
    } else if (result.length > 0) {
      CopyPlan whole = CopyPlan.contiguous(0, 0, words.byteSize());
      device.transfers().staged().download(queue, workspace, words, whole);
    }
  }

  @Override
  public void addTo(Draft draft) {
    Block workspace = draft.workspace(plan.workspaceWords() * Long.BYTES);
    for (int i = 0; i < executables.size(); i++) {
      executables.get(i).addTo(draft, call.part(plan.launches().get(i), workspace));
    }
  }
}
