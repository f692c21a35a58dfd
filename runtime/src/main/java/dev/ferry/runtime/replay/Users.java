package dev.ferry.runtime.replay;

import dev.ferry.runtime.order.Commands;
import java.util.HashMap;
import java.util.Map;

/** The queues whose commands may still use something. It has one caller at a time. */
final class Users {
  private static final int FEW = 8;

  /** How many commands each had been given after its last use. The array spares a box each time. */
  private final Map<Commands, long[]> counts = new HashMap<>();

  private int forgetAt = FEW;

  /** Notes that the commands so far of a queue, whose turn the caller has, include a use. */
  void note(Commands queue) {
    counts.computeIfAbsent(queue, _ -> new long[1])[0] = queue.count();
    if (counts.size() >= forgetAt) {
      forgetFinished();
      forgetAt = FEW + 2 * counts.size();
    }
  }

  /** Returns whether every use has finished. It asks the driver, and does not wait. */
  boolean haveFinished() {
    counts.forEach((queue, count) -> queue.askAbout(count[0]));
    forgetFinished();
    return counts.isEmpty();
  }

  private void forgetFinished() {
    counts.entrySet().removeIf(use -> use.getKey().haveFinished(use.getValue()[0]));
  }
}
