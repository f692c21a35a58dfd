package dev.ferry.mpi;

import dev.ferry.NdArray;
import dev.ferry.mpi.Message.Direction;
import dev.ferry.mpi.Parcels.Parcel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The faces, edges and corners of a block, as one parcel to each neighbour and one from it. */
final class Halo {
  private Halo() {}

  /**
   * A rank may be the neighbour on several sides. Both ranks list its views by the direction in
   * which they travel, which keeps those sides apart.
   */
  static List<Parcel> parcels(Partition partition, int rank, NdArray<?> array, int width) {
    Map<Integer, List<NdArray<?>>> sent = new TreeMap<>();
    Map<Integer, List<NdArray<?>>> received = new TreeMap<>();
    for (int[] towards : width == 0 ? List.<int[]>of() : directions(partition.axes())) {
      int[] from = Arrays.stream(towards).map(step -> -step).toArray();
      sent.computeIfAbsent(partition.neighbour(rank, towards), _ -> new ArrayList<>())
          .add(side(array, towards, width, width));
      received
          .computeIfAbsent(partition.neighbour(rank, from), _ -> new ArrayList<>())
          .add(side(array, from, width, 0));
    }
    List<Parcel> parcels = new ArrayList<>();
    received.forEach(
        (peer, views) -> {
          if (peer >= 0) {
            parcels.add(new Parcel(Direction.OUT, peer, sent.getOrDefault(peer, List.of())));
            parcels.add(new Parcel(Direction.IN, peer, views));
          }
        });
    return parcels;
  }

  /** Returns every way to step by -1, 0 or 1 along each axis, apart from standing still. */
  private static List<int[]> directions(int axes) {
    List<int[]> all = new ArrayList<>();
    int count = Math.powExact(3, axes);
    for (int code = 0; code < count; code++) {
      int[] steps = new int[axes];
      for (int axis = axes - 1, rest = code; axis >= 0; axis--, rest /= 3) {
        steps[axis] = rest % 3 - 1;
      }
      if (code != count / 2) {
        all.add(steps);
      }
    }
    return all;
  }

  /** Returns the layer that is {@code depth} cells inside the array on the given side. */
  private static NdArray<?> side(NdArray<?> array, int[] steps, long width, long depth) {
    NdArray<?> view = array;
    for (int axis = 0; axis < steps.length; axis++) {
      long extent = array.extent(axis);
      view =
          switch (steps[axis]) {
            case -1 -> view.slice(axis, depth, depth + width);
            case 1 -> view.slice(axis, extent - depth - width, extent - depth);
            default -> view.slice(axis, width, extent - width);
          };
    }
    return view;
  }
}
