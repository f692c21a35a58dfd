package dev.ferry.runtime.replay;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.ferry.internal.Shape;
import dev.ferry.internal.View;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.Step;
import dev.ferry.runtime.memory.Allocation;
import dev.ferry.runtime.order.Use;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The bytes that some steps read and write, as the fewest ranges. */
final class Footprint {
  private record Part(Allocation allocation, Shape range, Use use) {}

  private record Uses(RangeSet<Long> read, RangeSet<Long> written) {}

  private final Part[] parts;

  Footprint(List<? extends Step> steps) {
    Map<Allocation, Uses> byArray = new LinkedHashMap<>();
    for (Step step : steps) {
      step.forEachView((view, use) -> note(byArray, view, use));
    }
    List<Part> all = new ArrayList<>();
    byArray.forEach(
        (allocation, uses) -> {
          uses.read().removeAll(uses.written());
          addParts(all, allocation, uses.read(), Use.READ);
          addParts(all, allocation, uses.written(), Use.WRITE);
        });
    parts = all.toArray(Part[]::new);
  }

  private static void note(Map<Allocation, Uses> byArray, View<?, ?, ?> view, Use use) {
    if (view.length() > 0) {
      Uses uses =
          byArray.computeIfAbsent(
              ((ArrayStorage) view.storage()).allocation(),
              _ -> new Uses(TreeRangeSet.create(), TreeRangeSet.create()));
      (use == Use.READ ? uses.read() : uses.written())
          .add(Range.closedOpen(view.shape().byteOffset(), view.shape().byteEnd()));
    }
  }

  private static void addParts(List<Part> all, Allocation array, RangeSet<Long> ranges, Use use) {
    for (Range<Long> range : ranges.asRanges()) {
      long from = range.lowerEndpoint();
      all.add(new Part(array, Shape.line(1, from, range.upperEndpoint() - from), use));
    }
  }

  /** Returns whether any byte is written, so that each claim of it follows the one before. */
  boolean writes() {
    for (Part part : parts) {
      if (part.use() != Use.READ) {
        return true;
      }
    }
    return false;
  }

  /** Adds the ranges to those of the lane's operation. */
  void use(Lane lane) {
    for (Part part : parts) {
      lane.use(part.allocation(), part.range(), part.use());
    }
  }

  /** Throws what a claim of the ranges on this lane would throw now, and claims nothing. */
  void checkClaimable(Lane lane) {
    lane.begin();
    try {
      for (Part part : parts) {
        part.allocation().settleFor(lane.timeline());
        part.allocation()
            .checkClaimable(part.range().byteOffset(), part.range().byteEnd(), part.use());
      }
    } finally {
      lane.end();
    }
  }
}
