package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Input;

/** The offsets in memory from an array's first byte to just after its last, gaps included. */
record Span(long start, long end) {
  static Span of(ArraySlot array, long[] words, long[] addresses) {
    if (array.isWorkspace()) {
      // A launch need not give its extents.
      return new Span(addresses[array.index()], Long.MAX_VALUE);
    }
    long length = 1;
    for (int axis = 0; axis < array.rank(); axis++) {
      long stride = array.stride(axis) instanceof Input input ? words[input.index()] : 1;
      length += (words[array.extent(axis).index()] - 1) * stride;
    }
    long start = addresses[array.index()];
    long bytes = Math.max(0, length) * array.element().parts() * array.element().partBytes();
    return new Span(start, start + bytes);
  }

  long byteSize() {
    return end - start;
  }

  boolean overlaps(Span other) {
    return start < other.end && other.start < end;
  }
}
