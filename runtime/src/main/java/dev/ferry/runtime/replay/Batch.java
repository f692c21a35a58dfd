package dev.ferry.runtime.replay;

import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.QueuedStep;
import dev.ferry.runtime.order.Commands;
import dev.ferry.runtime.order.Tally;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Neighbouring steps that take one place in the order of operations. If they write anything, each
 * replay follows the one before, on whatever stream. That alone guards the bundle.
 */
final class Batch {
  private final List<QueuedStep> steps;
  private final Bundles bundles;
  private final Footprint footprint;
  private final Tally totals = new Tally();
  private final long bytes;
  private boolean mayBundle;
  private @Nullable Bundle bundle;

  Batch(List<QueuedStep> steps, Bundles bundles) {
    this.steps = List.copyOf(steps);
    this.bundles = bundles;
    footprint = new Footprint(steps);
    mayBundle = footprint.writes();
    steps.forEach(step -> totals.add(step.activity(), step.bytes()));
    bytes = steps.stream().mapToLong(QueuedStep::bytes).sum();
  }

  void run(Lane lane) {
    lane.begin();
    try {
      footprint.use(lane);
      lane.register(steps.size());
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
      bundle = bundles.tryMake(steps);
    }
    if (bundle != null) {
      bundle.issue(queue);
    } else {
      for (int i = 0; i < steps.size(); i++) {
        steps.get(i).issue(queue);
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
