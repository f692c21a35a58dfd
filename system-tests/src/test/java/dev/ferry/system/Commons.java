package dev.ferry.system;

import static dev.ferry.DataType.INT32;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.Recording;
import dev.ferry.Stream;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Two devices, with streams and arrays that any thread may use, close or replace at any moment. The
 * arrays come in families, each with a tag of its own. Nothing else is ever written to a family's
 * arrays, so any value but the tag or zero came from another array.
 */
final class Commons implements AutoCloseable {
  static final int FAMILIES = 4;
  private static final int MEMBERS = 4;
  private static final int STREAMS = 5;

  /** Few sizes, so that blocks pass from one family to another. All are squares. */
  private static final int[] SIDES = {1, 8, 8, 40, 40, 150};

  private final IntFunction<Device> opener;
  private final AtomicReferenceArray<Device> devices = new AtomicReferenceArray<>(2);
  private final AtomicReferenceArray<Stream> streams = new AtomicReferenceArray<>(STREAMS);
  private final AtomicReferenceArray<NdArray<Integer>> arrays =
      new AtomicReferenceArray<>(FAMILIES * MEMBERS);

  private final AtomicReferenceArray<@Nullable Recording> recordings =
      new AtomicReferenceArray<>(FAMILIES);

  Commons(IntFunction<Device> opener, SplittableRandom random) {
    this.opener = opener;
    devices.set(0, opener.apply(0));
    devices.set(1, opener.apply(1));
    IntStream.range(0, STREAMS).forEach(place -> streams.set(place, newStream(random)));
    for (int place = 0; place < arrays.length(); place++) {
      arrays.set(place, device(random).allocate(INT32, 1));
    }
  }

  static int tag(int family) {
    return 0x01020304 * (family + 1);
  }

  static int length(SplittableRandom random) {
    int side = SIDES[random.nextInt(SIDES.length)];
    return side * side;
  }

  Device device(SplittableRandom random) {
    return devices.get(random.nextInt(2));
  }

  Stream stream(SplittableRandom random) {
    return streams.get(random.nextInt(STREAMS));
  }

  NdArray<Integer> array(int family, SplittableRandom random) {
    return arrays.get(family * MEMBERS + random.nextInt(MEMBERS));
  }

  void replaceArray(int family, SplittableRandom random) {
    Device device = device(random);
    NdArray<Integer> fresh =
        random.nextInt(3) == 0
            ? device.allocatePinned(INT32, length(random))
            : device.allocate(INT32, length(random));
    switch (arrays.getAndSet(family * MEMBERS + random.nextInt(MEMBERS), fresh)) {
      case DeviceArray<?> old -> old.close();
      case NdArray<?> old -> ((HostPinnedArray<?>) old).close();
    }
  }

  @Nullable Recording recording(int family) {
    return recordings.get(family);
  }

  void replaceRecording(int family, Recording fresh) {
    if (recordings.getAndSet(family, fresh) instanceof Recording old) {
      old.close();
    }
  }

  void replaceStream(SplittableRandom random) {
    streams.getAndSet(random.nextInt(STREAMS), newStream(random)).close();
  }

  private Stream newStream(SplittableRandom random) {
    Device device = device(random);
    return switch (random.nextInt(6)) {
      case 0 -> device.defaultStream();
      case 1 -> device.uploadStream();
      default -> device.newStream("shared");
    };
  }

  void replaceDevice(SplittableRandom random) {
    int place = random.nextInt(2);
    devices.getAndSet(place, opener.apply(place)).close();
  }

  @Override
  public void close() {
    devices.get(0).close();
    devices.get(1).close();
  }
}
