package dev.ferry.tck.rig;

import static dev.ferry.Layout.ROW_MAJOR;

import com.google.common.primitives.Longs;
import dev.ferry.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Where a view's elements lie, worked out naively and apart from Ferry's own arithmetic. All
 * figures count elements.
 */
final class Geometry {
  private record Axis(long extent, long stride) {}

  private final long offset;
  private final List<Axis> axes;

  private Geometry(long offset, List<Axis> axes) {
    this.offset = offset;
    this.axes = axes;
  }

  static Geometry dense(long offset, Layout layout, long... extents) {
    List<Long> fastestFirst = Longs.asList(extents);
    List<Axis> axes = new ArrayList<>();
    long stride = 1;
    for (long extent : layout == ROW_MAJOR ? fastestFirst.reversed() : fastestFirst) {
      axes.add(new Axis(extent, stride));
      stride *= extent;
    }
    return new Geometry(offset, layout == ROW_MAJOR ? axes.reversed() : axes);
  }

  long[] extents() {
    return axes.stream().mapToLong(Axis::extent).toArray();
  }

  int length() {
    return Math.toIntExact(Arrays.stream(extents()).reduce(1, (a, b) -> a * b));
  }

  /** Returns whether the elements follow each other from {@link #first()}, at rank 1. */
  boolean isLine() {
    return axes.size() == 1 && axes.getFirst().stride() == 1 && length() > 0;
  }

  int first() {
    return (int) offset;
  }

  <S> Span<S> span(S storage, int elementBytes) {
    long[] strides = axes.stream().mapToLong(axis -> axis.stride() * elementBytes).toArray();
    return new Span<>(storage, offset * elementBytes, elementBytes, extents(), strides);
  }

  Geometry subBuffer(long start, long length) {
    return dense(offset + start, ROW_MAJOR, length);
  }

  Geometry reshape(Layout layout, long... extents) {
    return dense(offset, layout, extents);
  }

  Geometry slice(int axis, long from, long to, long step) {
    List<Axis> sliced = new ArrayList<>(axes);
    long stride = axes.get(axis).stride();
    sliced.set(axis, new Axis(Math.ceilDiv(to - from, step), stride * step));
    return new Geometry(offset + from * stride, sliced);
  }

  Geometry select(int axis, long index) {
    List<Axis> rest = new ArrayList<>(axes);
    return new Geometry(offset + index * rest.remove(axis).stride(), rest);
  }

  Geometry permute(int... order) {
    return new Geometry(offset, Arrays.stream(order).mapToObj(axes::get).toList());
  }

  Geometry transpose() {
    return new Geometry(offset, axes.reversed());
  }

  /** Returns each element's place in the storage, the last index running fastest. */
  int[] places() {
    int[] places = {(int) offset};
    for (Axis axis : axes) {
      int extent = (int) axis.extent();
      int[] longer = new int[places.length * extent];
      for (int outer = 0; outer < places.length; outer++) {
        for (int index = 0; index < extent; index++) {
          longer[outer * extent + index] = (int) (places[outer] + index * axis.stride());
        }
      }
      places = longer;
    }
    return places;
  }
}
