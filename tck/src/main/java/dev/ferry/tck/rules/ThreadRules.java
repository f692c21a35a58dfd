package dev.ferry.tck.rules;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Rig.MIB;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.primitives.Ints;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Crowd;
import dev.ferry.tck.rig.Difference;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/** Use from many threads, of both sorts. */
final class ThreadRules {
  @Rule("ORDER-7")
  void threadsShareAStream(Rig rig, Crowd crowd) {
    int threads = 8;
    int part = rig.fit(16 * MIB) / threads;
    Stream stream = rig.stream();
    DeviceArray<Byte> onDevice = rig.allocate(INT8, threads, part);
    HostPinnedArray<Byte> pinned = rig.allocatePinned(INT8, threads, part);
    stream.fill(onDevice, (byte) 0xff);
    stream.copy(onDevice, pinned);
    MemorySegment kept = pinned.segment();
    crowd.run(
        threads,
        number -> {
          stream.fill(onDevice.select(0, number), (byte) number);
          stream.copy(onDevice.select(0, number), pinned.select(0, number));
          stream.record().await();
          byte[] actual = kept.asSlice((long) number * part, part).toArray(JAVA_BYTE);
          byte[] expected = new byte[part];
          Arrays.fill(expected, (byte) number);
          Difference.assertNone("part " + number, INT8, expected, actual);
        });
  }

  @Rule("ORDER-7")
  void arrayPassesFromThreadToThread(Rig rig, Crowd crowd) {
    Device device = rig.device();
    for (int round = 0; round < 3; round++) {
      AtomicReference<DeviceArray<Long>> array = new AtomicReference<>();
      long[] values = rig.random().longs(50).toArray();
      long[] back = new long[50];
      crowd.run(1, _ -> array.set(device.allocate(INT64, 50)));
      DeviceArray<Long> made = requireNonNull(array.get());
      crowd.run(1, _ -> device.uploadStream().copy(HostArray.of(values), made));
      crowd.run(1, _ -> device.downloadStream().copy(made, HostArray.of(back)));
      crowd.run(1, _ -> made.close());
      assertArrayEquals(values, back);
    }
  }

  @Rule("ORDER-7")
  void manyThreadsAllocateCopyAndClose(Rig rig, Crowd crowd) {
    Device device = rig.device();
    List<Stream> streams =
        List.of(device.defaultStream(), device.uploadStream(), device.downloadStream());
    int threads = crowd == Crowd.VIRTUAL ? rig.scaled(50, 1000, 5000) : 16;
    crowd.run(
        threads,
        number -> {
          try (DeviceArray<Integer> array = device.allocate(INT32, 3);
              HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 3)) {
            // A virtual thread may wake on another carrier, which has no current context.
            Thread.sleep(1);
            streams.get(number % 3).fill(array.subBuffer(0, 2), number);
            Thread.sleep(1);
            streams.get(number % 2).copy(array, pinned);
            assertArrayEquals(new int[] {number, number, 0}, pinned.segment().toArray(JAVA_INT));
          }
        });
    assertEquals(0, device.memory().usedBytes());
  }

  @Rule("ORDER-7")
  void conflictingCallsTakeEffectInSomeOrder(Rig rig, Crowd crowd) {
    Device device = rig.device();
    DeviceArray<Integer> shared = rig.allocate(INT32, 1000);
    crowd.run(
        4,
        number -> {
          try (Stream stream = device.newStream("thread" + number)) {
            int[] values = new int[1000];
            for (int round = 0; round < rig.scaled(5, 30, 300); round++) {
              Arrays.fill(values, 4 * round + number);
              stream.copy(HostArray.of(values), shared);
              stream.copy(shared, HostArray.of(values));
              assertEquals(Ints.min(values), Ints.max(values), "Parts of two writes were read");
            }
          }
        });
  }

  @Rule("ORDER-7")
  void oppositeCopiesBetweenDevicesDoNotHang(Rig rig) {
    List<Rig> rigs = List.of(rig, rig.independent());
    List<Shadowed<Long>> arrays = rigs.stream().map(r -> r.noise(DEVICE, INT64, 2, 500)).toList();
    List<Stream> streams = rigs.stream().map(Rig::stream).toList();
    Crowd.PLATFORM.run(
        2,
        number -> {
          for (int round = 0; round < rig.scaled(10, 100, 2000); round++) {
            streams
                .get(number)
                .copy(
                    arrays.get(number).array().select(0, 0),
                    arrays.get(1 - number).array().select(0, 1));
          }
        });
    for (int k = 0; k < 2; k++) {
      arrays.get(k).select(0, 1).expectCopyOf(arrays.get(1 - k).select(0, 0));
      rigs.get(k).assertMatchesShadow();
    }
  }

  @Rule(value = "ORDER-7", needs = KERNELS)
  void threadsLaunchOneKernelWithTheirOwnArguments(Rig rig, Crowd crowd) {
    int rounds = rig.scaled(5, 50, 1000);
    Shadowed<Integer> rows = rig.noise(DEVICE, INT32, 4, 257);
    crowd.run(
        4,
        number -> {
          try (Stream stream = rig.device().newStream("thread" + number)) {
            for (int round = 0; round < rounds; round++) {
              stream.launch(Kernels.ADD, 257, number + 1, rows.array().select(0, number));
            }
          }
        });
    IntStream.range(0, 4)
        .forEach(row -> rows.select(0, row).expectEach(value -> value + rounds * (row + 1)));
    rig.assertMatchesShadow();
  }
}
