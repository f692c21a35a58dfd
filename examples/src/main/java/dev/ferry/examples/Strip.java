package dev.ferry.examples;

import static dev.ferry.Layout.COLUMN_MAJOR;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.mpi.Exchange;
import dev.ferry.mpi.Grid;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One device's share of a plate: the cells with {@code from <= x < to}, between two halos that
 * mirror its neighbours' edges. Arrays are column-major and indexed (x, y), as in Fortran, so a
 * halo is a strided view.
 */
final class Strip implements AutoCloseable {
  private final Device device;
  private final Stream stream;
  private final int from;
  private final int to;
  private final List<DeviceArray<Float>> twins = new ArrayList<>();
  private final HostArray<Float> held;
  private HostArray<Float> now;
  private HostArray<Float> next;

  Strip(Device device, Plate plate, int from, int to) {
    this.device = device;
    this.from = from;
    this.to = to;
    stream = device.computeStream();
    int width = to - from + 2;
    float[] sources = new float[width * plate.height()];
    float[] start = new float[sources.length];
    for (int k = 0; k < sources.length; k++) {
      sources[k] = plate.heldAt(from - 1 + k % width, k / width);
      start[k] = Math.max(sources[k], Plate.COLD);
    }
    held = map("held", sources, width);
    now = map("even", start, width);
    next = map("odd", start.clone(), width);
  }

  private HostArray<Float> map(String name, float[] cells, int width) {
    HostArray<Float> host = HostArray.of(cells).reshape(COLUMN_MAJOR, width, cells.length / width);
    twins.add(device.map(host).named(name));
    device.uploadStream().toDevice(host);
    return host;
  }

  private DeviceArray<Float> twin(HostArray<Float> host) {
    return device.mapped(host).orElseThrow();
  }

  /** Queues one step in time, for all but the halos and the first and last y. */
  void step() {
    diffuse(stream, twin(held), twin(now), twin(next));
    HostArray<Float> previous = now;
    now = next;
    next = previous;
  }

  /** Copies the edges that this strip and the one on its right share into each other's halos. */
  void exchangeHalos(Strip right) {
    DeviceArray<Float> ours = twin(now);
    DeviceArray<Float> theirs = right.twin(right.now);
    int edge = to - from;
    right.stream.copy(ours.select(0, edge), theirs.select(0, 0).named("halo"));
    stream.copy(theirs.select(0, 1), ours.select(0, edge + 1).named("halo"));
  }

  /**
   * Takes {@code steps} steps beside the strips of other ranks, which {@code grid} lays along x.
   */
  void stepWithRanks(Grid grid, int steps) {
    try (Exchange even = grid.halo(stream, twin(now), 1);
        Exchange odd = grid.halo(stream, twin(next), 1)) {
      for (int step = 1; step <= steps; step++) {
        step();
        (step % 2 == 0 ? even : odd).run();
      }
    }
  }

  /** Returns the whole plate on rank 0. */
  Optional<HostArray<Float>> gatherFromRanks(Grid grid) {
    return grid.gather(device.downloadStream(), twin(now).slice(0, 1, to - from + 1), 0);
  }

  /** Brings this strip's cells, without the halos, to their place in the whole plate. */
  void gatherInto(HostArray<Float> whole) {
    HostArray<Float> cells = now.slice(0, 1, to - from + 1);
    device.downloadStream().fromDevice(cells);
    device.downloadStream().copy(cells, whole.slice(0, from, to).named("plate"));
  }

  @Override
  public void close() {
    twins.forEach(DeviceArray::close);
  }

  private static void diffuse(
      Stream stream, DeviceArray<Float> held, DeviceArray<Float> now, DeviceArray<Float> next) {
    stream.forEach(
        now.extent(0) - 2,
        now.extent(1) - 2,
        (i, j) -> {
          long x = i + 1;
          long y = j + 1;
          float row = now.get(x, y) + now.get(x - 1, y) + now.get(x + 1, y);
          float mean = 0.2f * (row + now.get(x, y - 1) + now.get(x, y + 1));
          float fixed = held.get(x, y);
          next.set(x, y, fixed > 0 ? fixed : mean);
        });
  }
}
