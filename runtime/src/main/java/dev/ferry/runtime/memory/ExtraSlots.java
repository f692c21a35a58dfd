package dev.ferry.runtime.memory;

import dev.ferry.runtime.order.Commands;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * The slots that a {@link StagingRing} has beyond its usual number, while they are not lent. There
 * may be one for each of very many streams, so they are never scanned in passing. The ring's lock
 * guards them.
 */
final class ExtraSlots {
  private final SequencedSet<Slot> slots = new LinkedHashSet<>();
  private final Map<Commands, Slot> newestByUser = new HashMap<>();

  void add(Slot slot) {
    slots.add(slot);
    if (slot.user != null) {
      newestByUser.put(slot.user, slot);
    }
  }

  void remove(Slot slot) {
    slots.remove(slot);
    newestByUser.remove(slot.user, slot);
  }

  /** Returns the slot that {@code queue} gave back last, if no other has had it since. */
  @Nullable Slot of(Commands queue) {
    return newestByUser.get(queue);
  }

  /** Returns a few slots: others each time. */
  List<Slot> some(int count) {
    List<Slot> some = slots.stream().limit(count).toList();
    some.forEach(slots::addLast);
    return some;
  }

  boolean isEmpty() {
    return slots.isEmpty();
  }

  List<Slot> all() {
    return List.copyOf(slots);
  }
}
