package dev.ferry.examples;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * One device's share of a plate: the cells with {@code from <= x < to}, between two halos that
 * mirror its neighbours' edges. Arrays are column-major and indexed (x, y), as in Fortran, so a
 * halo is a strided view.
 */
final class Strip implements AutoCloseable {
  /**
   * Every device gives the same bits for this: it only adds and multiplies floats, and in kelvin
   * they never come near the denormals that some devices flush. It skips the first and last y. What
   * it writes to a halo is meaningless, and is replaced before the next step.
   */
  private static final Kernel DIFFUSE =
      Kernel.builder("diffuse")
          .scalar("width", INT64)
          .in("held", FLOAT32)
          .in("now", FLOAT32)
          .out("next", FLOAT32)
          .c(
              """
              int64_t k = i + width;
              float sum = now[k] + now[k - 1] + now[k + 1] + now[k - width] + now[k + width];
              next[k] = held[k] > 0.0f ? held[k] : 0.2f * sum;
              """)
          .java(Strip::diffuse)
          .build();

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

  /** Queues one step in time. */
  void step() {
    long width = now.extent(0);
    stream.launch(DIFFUSE, now.length() - 2 * width, width, twin(held), twin(now), twin(next));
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

  private static void diffuse(Kernel.Arguments arguments, long from, long to) {
    long width = arguments.scalar("width", INT64);
    MemorySegment held = arguments.segment("held");
    MemorySegment now = arguments.segment("now");
    MemorySegment next = arguments.segment("next");
    for (long k = from + width; k < to + width; k++) {
      float sum =
          at(now, k) + at(now, k - 1) + at(now, k + 1) + at(now, k - width) + at(now, k + width);
      next.setAtIndex(JAVA_FLOAT, k, at(held, k) > 0 ? at(held, k) : 0.2f * sum);
    }
  }

  private static float at(MemorySegment cells, long index) {
    return cells.getAtIndex(JAVA_FLOAT, index);
  }
}
