package dev.ferry.runtime.replay;

import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.QueuedStep;
import dev.ferry.runtime.device.Work;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Tally;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Neighbouring steps that take one place in the order of operations. If they write anything, each
 * replay follows the one before, on whatever stream. That alone guards the bundle.
 */
final class Batch {
  private final List<Work> work;
  private final Bundles bundles;
  private final Footprint footprint;
  private final Tally totals = new Tally();
  private final int operations;
  private final long bytes;
  private boolean mayBundle;
  private @Nullable Bundle bundle;

  /** {@code work} does what the steps would. */
  Batch(List<QueuedStep> steps, List<Work> work, Bundles bundles) {
    this.work = work;
    this.bundles = bundles;
    footprint = new Footprint(steps);
    mayBundle = footprint.writes();
    steps.forEach(step -> totals.add(step.activity(), step.bytes()));
    operations = steps.size();
    bytes = steps.stream().mapToLong(QueuedStep::bytes).sum();
  }

  void run(Lane lane) {
    lane.begin();
    try {
      footprint.use(lane);
      lane.register(operations);
      issue(lane.onQueue());
      lane.finishAll(totals, bytes);
    } finally {
      lane.end();
    }
  }

  private void issue(Commands queue) {
    // Only a claim fixes the arrays' blocks, and keeps them from being freed.
    if (mayBundle) {
      mayBundle = false;
      bundle = bundles.tryMake(work);
    }
    if (bundle != null) {
      bundle.issue(queue);
    } else {
      for (int i = 0; i < work.size(); i++) {
        work.get(i).issue(queue);
      }
    }
  }

  /** Lets go of the bundle. No replay is being called, and none will be. */
  void retire() {
    if (bundle != null) {
      bundles.retire(bundle);
    }
  }
}
