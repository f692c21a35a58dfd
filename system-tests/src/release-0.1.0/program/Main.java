package program;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT32;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ferry.Access;
import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Event;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.Profile;
import dev.ferry.Stream;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Uses the device that the settings select, and prints its selector if every result is right. */
public final class Main {
  private static final Kernel SAXPY =
      Kernel.builder("saxpy")
          .scalar("a", FLOAT32)
          .in("x", FLOAT32)
          .inOut("y", FLOAT32)
          .c("y[i] += a * x[i];")
          .java(
              (arguments, from, to) -> {
                float a = arguments.scalar("a", FLOAT32);
                MemorySegment x = arguments.segment("x");
                MemorySegment y = arguments.segment("y");
                for (long i = from; i < to; i++) {
                  float sum = y.getAtIndex(JAVA_FLOAT, i) + a * x.getAtIndex(JAVA_FLOAT, i);
                  y.setAtIndex(JAVA_FLOAT, i, sum);
                }
              })
          .build();

  private Main() {}

  public static void main(String[] arguments) {
    refused(BackendUnavailableException.class, () -> Ferry.open("no-such-backend"));
    try (Device device = Ferry.open(DeviceOptions.defaults().withMemoryLimit(1 << 20))) {
      expect(Ferry.select(), device.info());
      copyBetweenStreams(device);
      launchOnAMapping(device);
      refused(DeviceOutOfMemoryException.class, () -> device.allocate(INT32, 1 << 20));
      expect(0L, device.memory().usedBytes());
      System.out.println(device.info().selector());
    }
  }

  private static void copyBetweenStreams(Device device) {
    int[] matrix = {1, 2, 3, 4, 5, 6};
    DeviceArray<Integer> array = device.copyOf(HostArray.of(matrix).reshape(2, 3));
    try (array;
        HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 3, 2);
        Stream stream = device.newStream("reader", Priority.HIGH)) {
      device.uploadStream().fill(array.select(1, 1), -1);
      Event filled = device.uploadStream().record();
      stream.waitFor(filled);
      stream.copy(array.transpose(), pinned);
      stream.record().toFuture().join();
      expect("[1, 4, -1, -1, 3, 6]", Arrays.toString(pinned.segment().toArray(JAVA_INT)));
      refused(
          IllegalArgumentException.class, () -> stream.fill(array.withAccess(Access.READ_ONLY), 0));
      refused(IllegalArgumentException.class, () -> stream.copy(array, pinned));
    }
    refused(IllegalStateException.class, () -> device.defaultStream().fill(array, 0));
  }

  private static void launchOnAMapping(Device device) {
    float[] values = {10, 20, 30, 40};
    HostArray<Float> host = HostArray.of(values);
    Stream stream = device.computeStream();
    try (Profile profile = device.startProfile();
        DeviceArray<Float> x = device.copyOf(HostArray.of(new float[] {1, 2, 3}));
        DeviceArray<Float> y = device.map(host)) {
      stream.toDevice(host);
      stream.launch(SAXPY, 3, 0.5f, x, y.subBuffer(1, 3));
      stream.fromDevice(host);
      device.synchronize();
      expect("[10.0, 20.5, 31.0, 41.5]", Arrays.toString(values));
      expect(
          1L,
          profile.entries().stream()
              .filter(entry -> entry.activity() == Profile.Activity.KERNEL)
              .mapToLong(Profile.Entry::count)
              .sum());
    }
  }

  private static void expect(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new AssertionError("Expected " + expected + ", but got " + actual);
    }
  }

  private static void refused(Class<? extends RuntimeException> type, Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      if (type.isInstance(e)) {
        return;
      }
      throw e;
    }
    throw new AssertionError("Expected " + type.getName());
  }
}
