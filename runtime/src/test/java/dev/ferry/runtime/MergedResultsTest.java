package dev.ferry.runtime;

import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/** Random series of small copies on several streams give what they would one at a time. */
class MergedResultsTest {
  private static final int BYTES = 20_000;
  private static final List<Talent> MERGING =
      List.of(Talent.PLAIN_COPIES, Talent.STRIDED_ON_DEVICE, Talent.STRIDED_ANYWHERE);

  private record Shadowed(NdArray<Byte> array, byte[] shadow) {}

  @Property(seed = "1", tries = 24, shrinking = ShrinkingMode.OFF)
  void seriesMatchTheSameCopiesBetweenJavaArrays(
      @ForAll @IntRange(max = 2) int talent,
      @ForAll @IntRange(min = 17, max = 23) int totalBits,
      @ForAll long seed)
      throws Exception {
    Random random = new Random(seed);
    LateBackend backend = new LateBackend(MERGING.get(talent), 4L << totalBits);
    try (Device device = backend.open()) {
      if (random.nextInt(3) > 0) {
        Merging.compileTheKernel(backend, device);
      }
      List<Stream> streams = List.of(device.defaultStream(), device.uploadStream());
      byte[] noise = new byte[BYTES];
      random.nextBytes(noise);
      Shadowed plain = new Shadowed(HostArray.of(noise), noise);
      List<Shadowed> pinned = new ArrayList<>();
      List<Shadowed> onDevice = new ArrayList<>();
      for (int i = 0; i < 10; i++) {
        pinned.add(new Shadowed(device.allocatePinned(INT8, BYTES), new byte[BYTES]));
        onDevice.add(new Shadowed(device.allocate(INT8, BYTES), new byte[BYTES]));
      }
      List<Shadowed> all = new ArrayList<>(pinned);
      all.addAll(onDevice);
      for (Shadowed each : all.subList(1, all.size() - 1)) {
        random.nextBytes(each.shadow());
        streams.getFirst().copy(HostArray.of(each.shadow()), each.array());
      }
      for (int step = 0; step < 40; step++) {
        Stream stream = streams.get(random.nextInt(2));
        List<Shadowed> near = some(onDevice, random);
        switch (random.nextInt(7)) {
          case 0, 1 -> series(random, stream, some(pinned, random), near);
          case 2 -> series(random, stream, List.of(plain), near);
          case 3 -> series(random, stream, near, some(pinned, random));
          case 4 ->
              series(random, stream, near, random.nextBoolean() ? near : some(onDevice, random));
          case 5 -> device.synchronize();
          default -> check(stream, all.get(random.nextInt(all.size())));
        }
      }
      for (Shadowed each : all) {
        check(device.downloadStream(), each);
        ((AutoCloseable) each.array()).close();
      }
    }
    assertEquals(0, backend.allocatedBytes);
  }

  private static List<Shadowed> some(List<Shadowed> arrays, Random random) {
    int count = random.nextInt(3) > 0 ? 1 : random.nextBoolean() ? 2 : arrays.size();
    int first = random.nextInt(arrays.size() - count + 1);
    return arrays.subList(first, first + count);
  }

  private static void series(
      Random random, Stream stream, List<Shadowed> sources, List<Shadowed> targets) {
    int size = 1 + random.nextInt(random.nextInt(8) == 0 ? 9000 : 24);
    int count = random.nextInt(size > 24 ? 30 : random.nextInt(10) == 0 ? 1500 : 150);
    boolean ragged = random.nextInt(4) == 0;
    IntUnaryOperator from = places(random, size);
    IntUnaryOperator to = places(random, size);
    for (int i = 0; i < count; i++) {
      Shadowed source = sources.get(random.nextInt(sources.size()));
      Shadowed target = targets.get(random.nextInt(targets.size()));
      int bytes = ragged ? 1 + random.nextInt(size) : size;
      int start = from.applyAsInt(i);
      int end = to.applyAsInt(i);
      stream.copy(source.array().subBuffer(start, bytes), target.array().subBuffer(end, bytes));
      System.arraycopy(source.shadow(), start, target.shadow(), end, bytes);
    }
  }

  /** Neighbours, even gaps, falling neighbours, cells that may repeat, or any bytes at all. */
  private static IntUnaryOperator places(Random random, int size) {
    int cells = BYTES / size;
    int first = random.nextInt(cells);
    return switch (random.nextInt(5)) {
      case 0 -> i -> (first + i) % cells * size;
      case 1 -> i -> (first + 2 * i) % cells * size;
      case 2 -> i -> Math.floorMod(first - i, cells) * size;
      case 3 -> _ -> random.nextInt(cells) * size;
      default -> _ -> random.nextInt(BYTES - size);
    };
  }

  private static void check(Stream stream, Shadowed each) {
    byte[] actual = new byte[BYTES];
    stream.copy(each.array(), HostArray.of(actual));
    assertArrayEquals(each.shadow(), actual);
  }
}
