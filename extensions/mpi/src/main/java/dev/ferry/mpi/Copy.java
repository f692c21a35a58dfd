package dev.ferry.mpi;

import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A copy into or out of an exchange's buffer. */
record Copy<T>(NdArray<T> source, NdArray<T> target) {
  private static final int CACHE_LINE_BYTES = 64;

  /** With a cache line for each, this many elements stay in a core's own cache. */
  private static final long SLAB_ELEMENTS = 2048;

  void run(Stream stream) {
    stream.copy(source, target);
  }

  /**
   * Reorders independent copies of the sides of {@code array} for a processor. Most of their time
   * goes to the two faces that take one element from each cache line, and those share their lines:
   * the end of one row is next to the start of the next. So the two go slab by slab, in turn.
   */
  static List<Copy<?>> inCacheOrder(List<Copy<?>> copies, NdArray<?> array) {
    List<Integer> axes =
        IntStream.range(0, array.rank())
            .boxed()
            .sorted(Comparator.comparingLong(array::stride))
            .toList();
    List<List<Copy<?>>> slabs =
        copies.stream().map(copy -> copy.slabs(axes.getFirst(), axes.getLast())).toList();
    List<Copy<?>> ordered = new ArrayList<>();
    for (int k = 0, count = slabs.stream().mapToInt(List::size).max().orElse(0); k < count; k++) {
      for (List<Copy<?>> ofOne : slabs) {
        if (k < ofOne.size()) {
          ordered.add(ofOne.get(k));
        }
      }
    }
    return ordered;
  }

  private List<Copy<?>> slabs(int inner, int outer) {
    if (source.length() <= SLAB_ELEMENTS
        || source.extent(inner) * source.type().byteSize() >= CACHE_LINE_BYTES) {
      return List.of(this);
    }
    long extent = source.extent(outer);
    long step = Math.ceilDiv(SLAB_ELEMENTS, source.length() / extent);
    List<Copy<?>> slabs = new ArrayList<>();
    for (long from = 0; from < extent; from += step) {
      long to = Math.min(from + step, extent);
      slabs.add(new Copy<>(source.slice(outer, from, to), target.slice(outer, from, to)));
    }
    return slabs;
  }
}
