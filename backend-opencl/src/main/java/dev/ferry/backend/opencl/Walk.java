package dev.ferry.backend.opencl;

import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * How the built-in kernels cover two regions: a grid of cells, each a strip or a tile of words. The
 * {@code Walk} of {@code strided.cl} is its other half.
 */
final class Walk {
  /** The side of a tile, in words. */
  static final int TILE = 32;

  /** A region's eight axes, and the words of a run. */
  private static final int MAX_AXES = 9;

  /** A shorter axis would leave most of a strip or a tile empty. */
  private static final int SHORT_AXIS = 16;

  /** Strides are in bytes. */
  private record Axis(long extent, long sourceStride, long targetStride) {}

  private final Region source;
  private final Region target;
  private final int wordBytes;

  /** Innermost in the target first. */
  private final List<Axis> axes = new ArrayList<>();

  /** The axis along which the source's words lie closest. */
  private final int sourceAxis;

  Walk(Region source, Region target) {
    this.source = source;
    this.target = target;
    wordBytes = Math.min(source.alignment(), target.alignment());
    if (target.runBytes() > wordBytes || target.rank() == 0) {
      axes.add(new Axis(target.runBytes() / wordBytes, wordBytes, wordBytes));
    }
    for (int axis = target.rank() - 1; axis >= 0; axis--) {
      axes.add(new Axis(target.extent(axis), source.byteStride(axis), target.byteStride(axis)));
    }
    sourceAxis =
        axes.indexOf(axes.stream().min(Comparator.comparingLong(Axis::sourceStride)).orElseThrow());
  }

  int wordBytes() {
    return wordBytes;
  }

  /** Returns whether one side's neighbours are far apart on the other, along two long axes. */
  boolean transposes() {
    return sourceAxis != 0
        && Math.min(axes.getFirst().extent, axes.get(sourceAxis).extent) >= SHORT_AXIS;
  }

  /** Returns cells of up to {@code words} words along one axis. */
  Grid strips(int words) {
    if (words > 1 && transposes()) {
      // Short strips side by side use up each line of the source while it is in the cache.
      List<Axis> order = new ArrayList<>(axes);
      order.addFirst(order.remove(sourceAxis));
      return grid(order, 1, Math.min(words, TILE), 1);
    }
    boolean turn =
        words > 1
            && axes.size() > 1
            && axes.get(0).extent < Math.min(SHORT_AXIS, axes.get(1).extent);
    return grid(axes, turn ? 1 : 0, words, 1);
  }

  /** Returns tiles that span the target's innermost axis, then the source's. */
  Grid tiles() {
    List<Axis> order = new ArrayList<>(axes);
    order.add(1, order.remove(sourceAxis));
    return grid(order, 0, TILE, 2);
  }

  /** The number of cells, and the kernel's argument that describes them. */
  record Grid(long cells, MemorySegment argument) {}

  /** Cuts {@code cutCount} axes, from {@code firstCut} on, into pieces of {@code span} words. */
  private Grid grid(List<Axis> order, int firstCut, int span, int cutCount) {
    long[] fields = new long[12 + 3 * MAX_AXES];
    fields[0] = source.byteOffset();
    fields[1] = target.byteOffset();
    fields[2] = wordBytes;
    fields[3] = order.size();
    fields[4] = firstCut;
    fields[5] = span;
    long cells = 1;
    for (int index = 0; index < order.size(); index++) {
      Axis axis = order.get(index);
      int cut = index - firstCut;
      if (cut >= 0 && cut < cutCount) {
        put(fields, 6 + 3 * cut, axis);
        axis =
            new Axis(
                Math.ceilDiv(axis.extent, span),
                axis.sourceStride * span,
                axis.targetStride * span);
      }
      put(fields, 12 + 3 * index, axis);
      cells *= axis.extent;
    }
    return new Grid(cells, MemorySegment.ofArray(fields));
  }

  private static void put(long[] fields, int at, Axis axis) {
    fields[at] = axis.extent;
    fields[at + 1] = axis.sourceStride;
    fields[at + 2] = axis.targetStride;
  }
}
