package dev.ferry.runtime;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Every way that a copy can take, with slots so small that each is cut into many pieces. */
class TransfersTest {
  private static final int LENGTH = 1500;

  private record Shadowed(NdArray<Short> array, short[] shadow) {}

  private static UnaryOperator<NdArray<Short>> randomView(Random random, long rows, long columns) {
    boolean transposed = random.nextInt(3) == 0;
    long outer = transposed ? columns : rows;
    long inner = transposed ? rows : columns;
    long step = random.nextInt(4) == 0 ? 2 : 1;
    long pitch = inner * step + (random.nextBoolean() ? 0 : 1);
    long start =
        random.nextLong(Math.min(random.nextBoolean() ? 9 : LENGTH, LENGTH - outer * pitch));
    return array -> {
      NdArray<Short> view =
          array
              .subBuffer(start, outer * pitch)
              .reshape(outer, pitch)
              .slice(1, 0, inner * step, step);
      return transposed ? view.transpose() : view;
    };
  }

  @Property(seed = "1", tries = 300)
  void randomProgramsMatchTheSameCopiesBetweenJavaArrays(
      @ForAll Talent talent, @ForAll Talent otherTalent, @ForAll long seed) throws Exception {
    Random random = new Random(seed);
    LateBackend backend = new LateBackend(talent, 1 << 13);
    try (Device device = backend.open();
        Device other = new LateBackend(otherTalent, 1 << 12).open()) {
      List<Stream> streams =
          List.of(device.defaultStream(), device.uploadStream(), device.computeStream());
      HostPinnedArray<Short> pinned = device.allocatePinned(INT16, LENGTH);
      short[] noise = new short[LENGTH];
      for (int i = 0; i < LENGTH; i++) {
        noise[i] = (short) random.nextInt();
      }
      List<Shadowed> arrays =
          new ArrayList<>(List.of(new Shadowed(HostArray.of(noise), noise.clone())));
      for (NdArray<Short> array :
          List.of(
              pinned,
              device.allocatePinned(INT16, LENGTH),
              device.allocate(INT16, LENGTH),
              device.allocate(INT16, LENGTH),
              other.allocate(INT16, LENGTH))) {
        arrays.add(new Shadowed(array, new short[LENGTH]));
      }
      arrays.add(new Shadowed(HostArray.of(INT16, pinned.segment()), arrays.get(1).shadow()));
      for (int step = 0; step < 60; step++) {
        takeStep(random, streams.get(random.nextInt(3)), arrays);
      }
      for (Shadowed each : arrays) {
        short[] actual = new short[LENGTH];
        device.downloadStream().copy(each.array(), HostArray.of(actual));
        assertArrayEquals(each.shadow(), actual);
      }
      for (Shadowed each : arrays) {
        if (each.array() instanceof AutoCloseable closeable) {
          closeable.close();
        }
      }
    }
    assertEquals(0, backend.allocatedBytes);
  }

  private static void takeStep(Random random, Stream stream, List<Shadowed> arrays) {
    long rows = 1 + random.nextInt(24);
    long columns = 1 + random.nextInt(24);
    Shadowed source = arrays.get(random.nextInt(arrays.size()));
    Shadowed target = random.nextInt(3) == 0 ? source : arrays.get(random.nextInt(arrays.size()));
    UnaryOperator<NdArray<Short>> from = randomView(random, rows, columns);
    UnaryOperator<NdArray<Short>> to = randomView(random, rows, columns);
    HostArray<Short> before = (HostArray<Short>) from.apply(HostArray.of(source.shadow().clone()));
    HostArray<Short> after = (HostArray<Short>) to.apply(HostArray.of(target.shadow()));
    boolean fills = random.nextInt(6) == 0;
    short value = (short) random.nextInt();
    if (fills) {
      stream.fill(to.apply(target.array()), value);
    } else {
      stream.copy(from.apply(source.array()), to.apply(target.array()));
    }
    for (long i = 0; i < rows * columns; i++) {
      long[] index = {i / columns, i % columns};
      after.set(index, fills ? value : before.get(index));
    }
  }

  @Test
  void stagingStaysWithin64MiBHoweverManyStreamsCopy() {
    LateBackend backend = new LateBackend(Talent.STRIDED_ON_DEVICE, 1L << 30);
    HostArray<Double> host = HostArray.of(new double[2 << 20]);
    try (Device device = backend.open();
        DeviceArray<Double> array = device.allocate(FLOAT64, host.length())) {
      for (int i = 0; i < 20; i++) {
        Stream stream = device.newStream("stream " + i);
        stream.copy(host, array);
        stream.copy(array.subBuffer(0, array.length() - 1), array.subBuffer(1, array.length() - 1));
        assertTrue(backend.allocatedBytes - array.byteSize() <= 64 << 20);
      }
      device.trim();
      assertEquals(4 << 20, backend.allocatedBytes - array.byteSize());
    }
  }

  @Test
  void aRefusedCopyLeavesANewArrayZero() throws InterruptedException {
    try (Device device = new LateBackend(Talent.PLAIN_COPIES, 1 << 20).open();
        DeviceArray<Byte> array = device.allocate(INT8, 8)) {
      List<HostArray<Byte>> confined = new ArrayList<>();
      Thread.ofPlatform()
          .start(() -> confined.add(HostArray.of(INT8, Arena.ofConfined().allocate(8))))
          .join();
      assertThrows(
          IllegalArgumentException.class,
          () -> device.defaultStream().copy(confined.getFirst(), array));
      assertThrows(IllegalArgumentException.class, () -> device.copyOf(confined.getFirst()));
      assertEquals(8, device.memory().peakBytes());
      byte[] back = {1, 1, 1, 1, 1, 1, 1, 1};
      device.defaultStream().copy(array, HostArray.of(back));
      assertArrayEquals(new byte[8], back);
    }
  }

  @Test
  void aLargeOverlapOnTheHostIsSetAsideInMemoryThatTheFiguresShow() {
    try (Device device = new LateBackend(Talent.HOST, 1 << 20).open();
        DeviceArray<Byte> array = device.allocate(INT8, 512, 512)) {
      device.defaultStream().fill(array.select(0, 3), (byte) 1);
      device.defaultStream().copy(array.transpose(), array);
      assertEquals(2 * array.byteSize(), device.memory().reservedBytes());
      byte[] row = new byte[512];
      device.defaultStream().copy(array.select(0, 100), HostArray.of(row));
      byte[] expected = new byte[512];
      expected[3] = 1;
      assertArrayEquals(expected, row);
    }
  }

  @Test
  void withoutAPoolEachArrayHasAnExactBlockThatOutlivesOnlyItsWork() {
    LateBackend backend = new LateBackend(Talent.HOST, 1 << 20);
    try (Device device = Ferry.open(backend, 0, DeviceOptions.defaults().withoutPool())) {
      device.allocate(INT8, 1001).close();
      assertEquals(0, backend.allocatedBytes);
      try (DeviceArray<Byte> array = device.allocate(INT8, 1001)) {
        device.defaultStream().fill(array, (byte) 1);
      }
      assertEquals(1001, backend.allocatedBytes);
      device.synchronize();
      assertEquals(0, backend.allocatedBytes);
      assertEquals(2, backend.allocations);
    }
  }
}
