package dev.ferry.runtime.replay;

import dev.ferry.internal.Storage;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.QueuedStep;
import dev.ferry.runtime.device.Step;
import dev.ferry.runtime.device.Work;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** The steps of a recording, with those that can share a claim in batches. */
public final class Script {
  /** From this many small copies in a row on, merging them saves more than a batch would. */
  private static final int LONG_SERIES = 32;

  private final List<Step> steps;

  /** A view of each array, those of empty steps too. */
  private final View<?, ?, ?>[] arrays;

  private final Footprint footprint;
  private final List<Batch> batches = new ArrayList<>();
  private final List<Consumer<Lane>> parts = new ArrayList<>();

  /** Plans the replay of {@code recorded}. */
  public Script(
      List<Step> recorded, Function<List<QueuedStep>, List<Work>> fuser, Bundles bundles) {
    Map<Storage, View<?, ?, ?>> byStorage = new LinkedHashMap<>();
    recorded.forEach(step -> step.forEachView((view, _) -> byStorage.put(view.storage(), view)));
    arrays = byStorage.values().toArray(View<?, ?, ?>[]::new);
    steps = recorded.stream().filter(step -> !step.isEmpty()).toList();
    footprint = new Footprint(steps);
    List<QueuedStep> neighbours = new ArrayList<>();
    for (int next = 0; next < steps.size(); ) {
      int series = seriesFrom(next);
      if (series < LONG_SERIES
          && steps.get(next) instanceof QueuedStep queued
          && queued.fitsADraft()) {
        neighbours.add(queued);
        next++;
      } else {
        addBatch(neighbours, fuser, bundles);
        for (int end = next + Math.max(1, series); next < end; next++) {
          parts.add(steps.get(next)::run);
        }
      }
    }
    addBatch(neighbours, fuser, bundles);
  }

  /** Returns how many steps from {@code first} on are small copies that go the same way. */
  private int seriesFrom(int first) {
    int end = first;
    while (end < steps.size()
        && steps.get(end) instanceof QueuedStep step
        && step.mayBeMerged()
        && step.activity() == ((QueuedStep) steps.get(first)).activity()) {
      end++;
    }
    return end - first;
  }

  private void addBatch(
      List<QueuedStep> neighbours, Function<List<QueuedStep>, List<Work>> fuser, Bundles bundles) {
    if (neighbours.size() == 1) {
      parts.add(neighbours.getFirst()::run);
    } else if (neighbours.size() > 1) {
      batches.add(new Batch(neighbours, fuser.apply(neighbours), bundles));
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
