package dev.ferry.runtime.order;

import dev.ferry.spi.CommandQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one queue's next fence will have to check. The queue's lock guards it. */
final class Inspections {
  private final List<Verdict> followed = new ArrayList<>();
  private Verdict latest = Verdict.PASSED;
  private @Nullable Inspection open;

  /** Returns the inspection of the commands since the last fence. */
  Inspection open(Supplier<? extends Inspection> factory) {
    if (open == null) {
      open = factory.get();
    }
    return open;
  }

  /** Notes that later commands depend on another queue's work. */
  void follow(Verdict other) {
    if (!other.hasPassed()) {
      followed.add(other);
    }
  }

  /** Returns the verdict for the marker that {@code queue} records next. */
  Verdict seal(CommandQueue queue) {
    if (open != null || !followed.isEmpty()) {
      if (open != null) {
        open.fetch(queue);
      }
      followed.add(latest);
      latest = new Verdict(List.copyOf(followed), open);
      followed.clear();
      open = null;
    }
    return latest;
  }
}
