package dev.ferry.runtime.lambda;

import static java.util.Objects.requireNonNull;

import dev.ferry.Profile.Activity;
import dev.ferry.compiler.ir.Program;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.Draft;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.QueuedStep;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Use;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The one launch of a {@code forEach}, which has no code if there are no items. */
record ForEachStep(LambdaCall call, @Nullable Program program, @Nullable Executable executable)
    implements QueuedStep {
  /** Runs a launch as an operation of its own. A direct call needs no step for that. */
  static void run(Lane lane, LambdaCall call, Executable executable) {
    lane.begin();
    try {
      call.register(lane);
      executable.issue(lane.onQueue(), call);
      call.finish(lane);
    } finally {
      lane.end();
    }
  }

  @Override
  public void run(Lane lane) {
    run(lane, call, requireNonNull(executable));
  }

  @Override
  public void forEachView(BiConsumer<View<?, ?, ?>, Use> action) {
    call.forEachView(action);
  }

  @Override
  public boolean isEmpty() {
    return executable == null;
  }

  @Override
  public Activity activity() {
    return Activity.KERNEL;
  }

  @Override
  public long bytes() {
    return call.bytes();
  }

  @Override
  public boolean fitsADraft() {
    return Ledger.fitsOnePage(call.words(), call.weight());
  }

  @Override
  public void issue(Commands queue) {
    requireNonNull(executable).issue(queue, call);
  }

  @Override
  public void addTo(Draft draft) {
    requireNonNull(executable).addTo(draft, call);
  }
}
