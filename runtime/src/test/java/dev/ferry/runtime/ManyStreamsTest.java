package dev.ferry.runtime;

import static dev.ferry.DataType.INT32;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Order on one array that has more streams than a block asks one by one (ORDER-2, ORDER-3). */
class ManyStreamsTest {
  private static final int LENGTH = 300;

  @Property(seed = "1", tries = 40)
  void randomProgramsHaveOneResult(@ForAll long seed) {
    Random random = new Random(seed);
    LateBackend backend = new LateBackend(Talent.STRIDED_ANYWHERE, 1 << 20);
    int[] shadow = new int[LENGTH];
    int[] seen = new int[LENGTH];
    try (Device device = backend.open();
        DeviceArray<Integer> array = device.allocate(INT32, LENGTH)) {
      List<Stream> streams =
          IntStream.range(0, 10 + random.nextInt(30))
              .mapToObj(i -> backend.hold(device.newStream("s" + i)))
              .toList();
      List<Runnable> checks = new ArrayList<>();
      Stream stream = streams.getFirst();
      for (int step = 1; step <= 400; step++) {
        stream = random.nextBoolean() ? stream : streams.get(random.nextInt(streams.size()));
        int length = 1 + random.nextInt(random.nextInt(12) == 0 ? LENGTH : 10);
        int from = random.nextInt(LENGTH - length + 1);
        if (random.nextBoolean()) {
          stream.fill(array.subBuffer(from, length), step);
          Arrays.fill(shadow, from, from + length, step);
        } else {
          HostPinnedArray<Integer> read = device.allocatePinned(INT32, length);
          stream.copy(array.subBuffer(from, length), read);
          int[] expected = Arrays.copyOfRange(shadow, from, from + length);
          checks.add(
              () -> {
                assertArrayEquals(expected, read.segment().toArray(JAVA_INT));
                read.close();
              });
        }
      }
      backend.releaseAll();
      List<Stream> shuffled = new ArrayList<>(streams);
      Collections.shuffle(shuffled, random);
      shuffled.forEach(Stream::synchronize);
      checks.forEach(Runnable::run);
      device.defaultStream().copy(array, HostArray.of(seen));
    }
    assertArrayEquals(shadow, seen);
  }

  @Test
  void streamsOnSeparateSlicesDoNotWaitForEachOther() {
    LateBackend backend = new LateBackend(Talent.STRIDED_ANYWHERE, 1 << 20);
    try (Device device = backend.open();
        DeviceArray<Integer> array = device.copyOf(HostArray.of(new int[40 * 20]))) {
      device.synchronize();
      List<Stream> streams = IntStream.range(0, 40).mapToObj(_ -> device.newStream("s")).toList();
      for (int i = 0; i < array.length(); i++) {
        streams.get(i % 40).fill(array.subBuffer(i, 1), i);
      }
      assertEquals(0, backend.waits);
    }
  }
}
