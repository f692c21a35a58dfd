package dev.ferry.runtime.replay;

import dev.ferry.internal.Storage;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.QueuedStep;
import dev.ferry.runtime.device.Step;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The steps of a recording, with those that can share a claim in batches. */
public final class Script {
  private final List<Step> steps;

  /** A view of each array, those of empty steps too. */
  private final View<?, ?, ?>[] arrays;

  private final Footprint footprint;
  private final List<Batch> batches = new ArrayList<>();
  private final List<Consumer<Lane>> parts = new ArrayList<>();

  /** Plans the replay of {@code recorded}. */
  public Script(List<Step> recorded, Bundles bundles) {
    Map<Storage, View<?, ?, ?>> byStorage = new LinkedHashMap<>();
    recorded.forEach(step -> step.forEachView((view, _) -> byStorage.put(view.storage(), view)));
    arrays = byStorage.values().toArray(View<?, ?, ?>[]::new);
    steps = recorded.stream().filter(step -> !step.isEmpty()).toList();
    footprint = new Footprint(steps);
    List<QueuedStep> neighbours = new ArrayList<>();
    for (Step step : steps) {
      if (step instanceof QueuedStep queued && queued.fitsADraft()) {
        neighbours.add(queued);
      } else {
        addBatch(neighbours, bundles);
        parts.add(step::run);
      }
    }
    addBatch(neighbours, bundles);
  }

  private void addBatch(List<QueuedStep> neighbours, Bundles bundles) {
    if (neighbours.size() == 1) {
      parts.add(neighbours.getFirst()::run);
    } else if (neighbours.size() > 1) {
      batches.add(new Batch(neighbours, bundles));
      parts.add(batches.getLast()::run);
    }
    neighbours.clear();
  }

  /** Queues every step, or none if an array is closed or lent (REPLAY-3). */
  public void replay(Lane lane) {
    for (View<?, ?, ?> array : arrays) {
      array.checkOpen();
    }
    // A profile times each operation on its own.
    boolean isProfiled = lane.device().recorder() != null;
    if (isProfiled || parts.size() > 1) {
      footprint.checkClaimable(lane);
    }
    if (isProfiled) {
      steps.forEach(step -> step.run(lane));
    } else {
      for (int i = 0; i < parts.size(); i++) {
        parts.get(i).accept(lane);
      }
    }
  }

  /** Frees what the replays needed, once they have finished. None is being called, or will be. */
  public void retire() {
    batches.forEach(Batch::retire);
  }
}
