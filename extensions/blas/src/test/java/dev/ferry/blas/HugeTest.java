package dev.ferry.blas;

import static dev.ferry.DataType.FLOAT32;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SPARSE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.Access;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Profile.Activity;
import dev.ferry.Stream;
import dev.ferry.blas.vendor.OpenBlasProvider;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sizes beyond the 32-bit integers of BLAS. */
class HugeTest {
  private static final long FAR = (1L << 31) + 5;

  @Test
  @EnabledOnOs(OS.LINUX)
  void aStrideThatDoesNotFitIsPacked(@TempDir Path folder) throws IOException {
    try (FileChannel file =
            FileChannel.open(folder.resolve("holes"), CREATE_NEW, READ, WRITE, SPARSE);
        Arena arena = Arena.ofShared();
        Device device = Ferry.open("cpu:0")) {
      MemorySegment memory = file.map(FileChannel.MapMode.READ_WRITE, 0, 4 * (FAR + 6), arena);
      try (DeviceArray<Float> rows =
          device.adopt(
              memory,
              0,
              () -> {},
              FLOAT32,
              Access.READ_WRITE,
              new long[] {2, 6},
              new long[] {FAR, 1})) {
        multiplyAcross(Fixtures.library(device), rows);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cuda", "opencl"})
  void theFarEndOfAHugeArrayIsReached(String backend) {
    try (Device device = openHuge(backend);
        DeviceArray<Float> huge = device.allocate(FLOAT32, 2, FAR)) {
      Blas blas = Fixtures.library(device);
      multiplyAcross(blas, huge.slice(1, 0, 6));
      multiplyAcross(blas, huge.select(0, 1).subBuffer(FAR - 12, 12).reshape(2, 6));
    }
  }

  @Test
  void anExtentThatDoesNotFitGoesToThePortableProduct() {
    try (Device device = openHuge("cuda");
        DeviceArray<Float> both = device.allocate(FLOAT32, 2, FAR);
        DeviceArray<Float> three = device.copyOf(HostArray.of(new float[] {3}))) {
      DeviceArray<Float> column = both.select(0, 0).reshape(FAR, 1);
      column.set(FAR - 1, 0, 7f);
      Fixtures.library(device)
          .gemv(device.defaultStream(), 1f, column, three, 0f, both.select(0, 1));
      assertEquals(21, both.get(1, FAR - 1));
      assertEquals(0, device.counters().count(Activity.INTEROP));
    }
  }

  /** The same with a small limit, which every machine has the memory for. */
  @Test
  void eachExtentIsHeldToTheLimit() {
    Device device = Fixtures.shared("cpu");
    Fixtures.library(device);
    Blas blas = new Blas(device, new LibraryCalls(new OpenBlasProvider().load(device.info()), 3));
    for (int axis = 0; axis <= 4; axis++) {
      long[] extents = {3, 3, 3, 3, 3};
      extents[axis] = 4;
      long calls = device.counters().count(Activity.INTEROP);
      new Trial<>(device, FLOAT32, Trial.Values.WHOLE, 1)
          .withAlpha()
          .anyViews(blas, 3, extents[0], extents[1], extents[2], extents[3]);
      assertEquals(axis == 4 ? 1 : 0, device.counters().count(Activity.INTEROP) - calls);
    }
  }

  private static Device openHuge(String backend) {
    assumeTrue(Fixtures.THOROUGH, "It needs gigabytes. Add -Dferry.tck.thorough=true.");
    Device device = Fixtures.open(backend);
    boolean isLarge = device.info().maxAllocationBytes() > 9 * FAR;
    if (!isLarge) {
      device.close();
    }
    assumeTrue(isLarge, "It needs a device that holds an array of 18 GiB");
    return device;
  }

  /** Multiplies the first two pairs of columns into the third, and then does so with vectors. */
  private static void multiplyAcross(Blas blas, DeviceArray<Float> rows) {
    Stream stream = rows.device().defaultStream();
    stream.copy(HostArray.of(new float[] {1, 2, 5, 6, 1, 1, 3, 4, 7, 8, 1, 1}).reshape(2, 6), rows);
    DeviceArray<Float> a = rows.slice(1, 0, 2);
    blas.gemm(stream, 1f, a, rows.slice(1, 2, 4), 1f, rows.slice(1, 4, 6));
    blas.gemv(stream, 1f, a, rows.select(1, 2), 0f, rows.select(1, 3));
    assertArrayEquals(new float[] {1, 2, 5, 19, 20, 23, 3, 4, 7, 43, 44, 51}, rows.toFloatArray());
  }
}
