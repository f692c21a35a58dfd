package dev.ferry.mpi;

import static dev.ferry.DataType.INT64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Views of every kind, each inside a larger array whose other elements must not change. */
final class Views implements AutoCloseable {
  /** The combinations of three kinds of memory and three arrangements. */
  static final int FORMS = 9;

  static final long BLANK = -7;

  private record Pair(NdArray<Long> owner, NdArray<Long> view) {}

  private final List<Pair> made = new ArrayList<>();
  private final Device device;
  private final Stream stream;

  Views(Device device) {
    this.device = device;
    stream = device.defaultStream();
  }

  /** Returns a view that holds {@link #BLANK}. */
  NdArray<Long> blank(int form, long... extents) {
    long length = Arrays.stream(extents).reduce(1, (a, b) -> a * b);
    int room = Math.toIntExact(2 * length + 2);
    NdArray<Long> owner =
        switch (form % 3) {
          case 0 -> device.allocate(INT64, room);
          case 1 -> device.allocatePinned(INT64, room);
          default -> HostArray.of(new long[room]);
        };
    stream.fill(owner, BLANK);
    long[] paired = Arrays.copyOf(extents, extents.length + 1);
    paired[extents.length] = 2;
    NdArray<Long> view =
        switch (form / 3 % 3) {
          case 0 -> owner.subBuffer(1, length).reshape(extents);
          case 1 -> owner.subBuffer(1, length).reshape(Layout.COLUMN_MAJOR, extents);
          default -> owner.subBuffer(1, 2 * length).reshape(paired).select(extents.length, 1);
        };
    made.add(new Pair(owner, view));
    return view;
  }

  NdArray<Long> holding(long[] values, int form, long... extents) {
    NdArray<Long> view = blank(form, extents);
    stream.copy(HostArray.of(values).reshape(extents), view);
    return view;
  }

  NdArray<Long> noise(long seed, int form, long... extents) {
    return holding(noise(seed, Arrays.stream(extents).reduce(1, (a, b) -> a * b)), form, extents);
  }

  private static long[] noise(long seed, long length) {
    return new SplittableRandom(seed).longs(length).toArray();
  }

  static void assertNoise(long seed, NdArray<Long> view) {
    assertArrayEquals(noise(seed, view.length()), view.toLongArray(), view::toString);
  }

  static void assertBlank(NdArray<Long> view) {
    assertEquals(0, Arrays.stream(view.toLongArray()).filter(value -> value != BLANK).count());
  }

  @Override
  public void close() {
    for (Pair pair : made) {
      stream.fill(pair.view(), BLANK);
      assertBlank(pair.owner());
      switch (pair.owner()) {
        case DeviceArray<Long> array -> array.close();
        case HostPinnedArray<Long> array -> array.close();
        default -> {}
      }
    }
  }
}
