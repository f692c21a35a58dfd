package dev.ferry.backend.cuda;

import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The loops of a strided kernel, fastest first, over items of one size. */
final class Axes {
  /** A region's eight, and one along its runs. */
  private static final int MAX_AXES = 9;

  /** The side of a transpose's tile. Below a quarter of it, most of the threads would idle. */
  private static final int TILE = 32;

  private record Axis(long extent, long sourceStride, long targetStride) {}

  private final List<Axis> axes = new ArrayList<>(MAX_AXES);

  /** The loops that copy {@code source} to {@code target}, whose last axis is its fastest. */
  Axes(Region source, Region target, int itemBytes) {
    if (target.runBytes() > itemBytes || target.rank() == 0) {
      axes.add(new Axis(target.runBytes() / itemBytes, itemBytes, itemBytes));
    }
    for (int axis = target.rank() - 1; axis >= 0; axis--) {
      axes.add(new Axis(target.extent(axis), source.byteStride(axis), target.byteStride(axis)));
    }
  }

  /**
   * If the source's fastest axis is not the target's, and both are long enough for tiles to pay,
   * moves it to second place and returns true.
   */
  boolean tryArrangeForTiles() {
    int fastest = 0;
    for (int axis = 1; axis < axes.size(); axis++) {
      if (axes.get(axis).sourceStride < axes.get(fastest).sourceStride) {
        fastest = axis;
      }
    }
    if (fastest == 0 || Math.min(axes.getFirst().extent, axes.get(fastest).extent) < TILE / 4) {
      return false;
    }
    axes.add(1, axes.remove(fastest));
    return true;
  }

  long tiles() {
    long tiles = 1;
    for (int axis = 0; axis < axes.size(); axis++) {
      tiles *= Math.ceilDiv(axes.get(axis).extent, axis < 2 ? TILE : 1);
    }
    return tiles;
  }

  /** Returns strided.cu's {@code struct Axes}. */
  MemorySegment struct() {
    long[] words = new long[1 + 3 * MAX_AXES];
    int next = 0;
    words[next++] = axes.size();
    for (Axis axis : axes) {
      words[next++] = axis.extent;
      words[next++] = axis.sourceStride;
      words[next++] = axis.targetStride;
    }
    return MemorySegment.ofArray(words);
  }
}
