package dev.ferry.cli.selftest;

import static dev.ferry.DataType.FLOAT32;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import dev.ferry.cli.shell.Text;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** {@code y += 2 x} on a million floats that are chosen so that every result is exact. */
final class Saxpy {
  static final int LENGTH = 1_000_000;

  private static final Kernel KERNEL =
      Kernel.builder("saxpy")
          .scalar("a", FLOAT32)
          .in("x", FLOAT32)
          .inOut("y", FLOAT32)
          .c("y[i] += a * x[i];")
          .java(Saxpy::onHost)
          .build();

  private Saxpy() {}

  /** Runs the kernel, in batches if memory is short, and returns the first wrong result. */
  static Optional<String> check(Device device) {
    float[] values = new float[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
      values[i] = 4f * (i + 1);
    }
    long room =
        Math.min(DeviceOptions.defaults().memoryLimit(), device.info().maxAllocationBytes());
    long batch = Math.clamp(room / 2 / Float.BYTES, 1, LENGTH);
    Stream stream = device.computeStream();
    try (DeviceArray<Float> x = device.allocate(FLOAT32, batch).named("x");
        DeviceArray<Float> y = device.allocate(FLOAT32, batch).named("y")) {
      for (long start = 0; start < LENGTH; start += batch) {
        long length = Math.min(batch, LENGTH - start);
        HostArray<Float> part = HostArray.of(values).subBuffer(start, length);
        stream.copy(part, x.subBuffer(0, length));
        stream.fill(y, 3f);
        stream.launch(KERNEL, length, 2f, x, y);
        stream.copy(y.subBuffer(0, length), part);
      }
    }
    for (int i = 0; i < LENGTH; i++) {
      float expected = 8f * (i + 1) + 3;
      if (values[i] != expected) {
        return Optional.of(Text.format("y[%d] is %s, but must be %s", i, values[i], expected));
      }
    }
    return Optional.empty();
  }

  private static void onHost(Kernel.Arguments arguments, long from, long to) {
    float a = arguments.scalar("a", FLOAT32);
    MemorySegment x = arguments.segment("x");
    MemorySegment y = arguments.segment("y");
    for (long i = from; i < to; i++) {
      y.setAtIndex(JAVA_FLOAT, i, y.getAtIndex(JAVA_FLOAT, i) + a * x.getAtIndex(JAVA_FLOAT, i));
    }
  }
}
