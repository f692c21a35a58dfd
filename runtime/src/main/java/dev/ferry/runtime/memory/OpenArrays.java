package dev.ferry.runtime.memory;

import java.util.ArrayList;
import java.util.List;

/**
 * A pool's open arrays, as a binary heap with the largest on top. A shortage can then name the
 * largest without looking at the rest, and adding or removing one allocates nothing.
 */
final class OpenArrays {
  private final List<Allocation> heap = new ArrayList<>();

  void add(Allocation array) {
    heap.add(array);
    rise(array, heap.size() - 1);
  }

  void remove(Allocation array) {
    Allocation last = heap.removeLast();
    if (last != array) {
      rise(last, sink(last, array.block().heapIndex));
    }
  }

  /** Returns a few arrays, among which are the {@code count} largest. */
  List<Allocation> top(int count) {
    return List.copyOf(heap.subList(0, Math.min(heap.size(), (1 << count) - 1)));
  }

  List<Allocation> all() {
    return List.copyOf(heap);
  }

  /** Moves larger children up into the gap at {@code start}, and returns where it ends. */
  private int sink(Allocation array, int start) {
    int gap = start;
    for (int child = 2 * gap + 1; child < heap.size(); child = 2 * gap + 1) {
      if (child + 1 < heap.size() && heap.get(child + 1).byteSize() > heap.get(child).byteSize()) {
        child++;
      }
      if (heap.get(child).byteSize() <= array.byteSize()) {
        break;
      }
      place(heap.get(child), gap);
      gap = child;
    }
    return gap;
  }

  private void rise(Allocation array, int start) {
    int gap = start;
    while (gap > 0 && heap.get((gap - 1) / 2).byteSize() < array.byteSize()) {
      place(heap.get((gap - 1) / 2), gap);
      gap = (gap - 1) / 2;
    }
    place(array, gap);
  }

  private void place(Allocation array, int index) {
    array.block().heapIndex = index;
    if (heap.get(index) != array) {
      heap.set(index, array);
    }
  }
}
