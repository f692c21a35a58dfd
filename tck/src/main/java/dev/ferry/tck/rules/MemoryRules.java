package dev.ferry.tck.rules;

import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static dev.ferry.tck.rig.Expectations.assertAtMost;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Rig.GIB;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;
import static dev.ferry.tck.rules.Steps.assertWorks;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.MemoryStats;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Heap;
import dev.ferry.tck.rig.Pace;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.lang.management.ManagementFactory;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Figures, limits, shortages and growth. */
final class MemoryRules {
  @Rule("MEM-1")
  void figuresAreTheSumsOfOpenArrays(Rig rig) {
    Device device = rig.device();
    DeviceArray<Integer> first = rig.allocate(INT32, 1001);
    rig.allocate(INT8, 3, 11).subBuffer(0, 5).close();
    rig.keep(device.map(HostArray.of(new long[2])));
    rig.allocatePinned(INT16, 77);
    rig.stream().copy(HostArray.of(new int[1001]), first);
    assertEquals(4004 + 33 + 16, device.memory().usedBytes());
    first.close();
    MemoryStats memory = device.memory();
    assertEquals(33 + 16, memory.usedBytes());
    assertEquals(4004 + 33 + 16, memory.peakBytes());
    assertEquals(154, memory.pinnedUsedBytes());
    assertAtMost(memory.reservedBytes(), memory.usedBytes(), "Used bytes, against reserved");
  }

  @Rule("MEM-1")
  void cacheMakesWayWithinTheLimit(Rig rig) {
    assertCacheMakesWay(rig, rig.fit(16 * MIB));
  }

  @Rule(value = "MEM-1", thorough = true)
  void cacheMakesWayWithinAGibibyte(Rig rig) {
    rig.requireRoom(GIB);
    assertCacheMakesWay(rig, GIB);
  }

  private static void assertCacheMakesWay(Rig rig, long limit) {
    Device device = rig.another(Rig.options().withMemoryLimit(limit)).device();
    for (long bytes : new long[] {limit / 2, limit / 4 * 3, limit / 8 * 5, limit - 1, limit}) {
      try (DeviceArray<Byte> _ = device.allocate(INT8, bytes)) {
        assertAtMost(limit + limit / 8, device.memory().reservedBytes(), "Reserved bytes");
      }
    }
  }

  @Rule("MEM-1")
  void roundingAddsAtMostAnEighth(Rig rig) {
    for (long bytes = 259 * 512L; bytes <= rig.fit(259 * 512 * KIB); bytes *= 32) {
      Rig fresh = rig.another(Rig.options());
      fresh.allocate(INT8, bytes);
      fresh.allocatePinned(INT8, bytes);
      MemoryStats memory = fresh.device().memory();
      assertAtMost(bytes + bytes / 8, memory.reservedBytes(), "Reserved for " + bytes);
      assertAtMost(bytes + bytes / 8, memory.pinnedReservedBytes(), "Pinned for " + bytes);
      fresh.close();
    }
    rig.allocatePinned(INT8, 32 * KIB + 1);
    assertAtMost(36 * KIB + 1, rig.device().memory().pinnedReservedBytes(), "Pinned bytes");
  }

  @Rule("MEM-2")
  void limitIsMetAtAllocate(Rig parent) {
    Rig rig = parent.another(Rig.options().withMemoryLimit(1000).withPinnedLimit(900));
    Device device = rig.device();
    DeviceArray<Byte> large = rig.allocate(INT8, 700).named("hoard");
    HostPinnedArray<Byte> pinned = rig.allocatePinned(INT8, 900).named("pins");
    refuses(DeviceOutOfMemoryException.class, () -> device.allocate(INT8, 301), 301, "hoard", 700);
    refuses(DeviceOutOfMemoryException.class, () -> device.allocatePinned(INT8, 1), "pins");
    assertEquals(700, device.memory().usedBytes());
    rig.allocate(INT8, 300).close();
    large.close();
    pinned.close();
    assertWorks(rig);
    rig.assertMatchesShadowAndClear();
    assertNothingReserved(device);
  }

  @Rule("MEM-2")
  void driversShortageReclaimsCachedAndPendingMemory(Rig rig) {
    int unit = rig.fit(256 * KIB) / 4;
    Device device = rig.device();
    Shadowed<Byte> target = rig.noise(PINNED, INT8, unit);
    Shadowed<Byte> pending = rig.noise(DEVICE, INT8, 2L * unit);
    rig.probe().limitDeviceMemory(5L * unit);
    rig.allocate(INT8, unit).close();
    rig.copy(Pace.DELAYED.slowStream(rig, "slow"), pending.subBuffer(1, unit), target);
    rig.discard(pending);
    try (DeviceArray<Byte> _ = device.allocate(INT8, 4L * unit).named("hoard")) {
      refuses(DeviceOutOfMemoryException.class, () -> device.allocate(INT8, 2L * unit), "hoard");
    }
    rig.noise(DEVICE, INT8, 2L * unit);
    rig.assertMatchesShadowAndClear();
    assertNothingReserved(device);
  }

  private static void assertNothingReserved(Device device) {
    device.trim();
    assertEquals(0, device.memory().reservedBytes(), "Reserved bytes after trim");
    assertEquals(0, device.memory().pinnedReservedBytes(), "Pinned bytes after trim");
  }

  @Rule("MEM-3")
  void shortLivedStreamsAndArraysLeaveNothing(Rig rig) {
    Device device = rig.device();
    HostPinnedArray<Integer> pinned = rig.allocatePinned(INT32, 1000);
    assertFlat(
        rig,
        rig.scaled(100, 1000, 10_000),
        round -> {
          try (DeviceArray<Integer> array = device.allocate(INT32, 1000);
              Stream stream = device.newStream("brief")) {
            stream.copy(pinned, array);
          }
          if (round % 10 == 0) {
            device.synchronize();
          }
        });
    assertAtMost(16 * 4000, device.memory().reservedBytes(), "Reserved bytes");
  }

  @Rule("MEM-3")
  void ignoredEventsLeaveNothing(Rig rig) {
    DeviceArray<Integer> array = rig.allocate(INT32, 1024, 4);
    HostPinnedArray<Integer> pinned = rig.allocatePinned(INT32, 4);
    Stream stream = rig.stream();
    assertFlat(
        rig,
        rig.scaled(2000, 20_000, 1_000_000),
        round -> {
          stream.copy(pinned, array.select(0, round % 1024));
          stream.record();
        });
  }

  /** Compares the state after a tenth of the rounds with that after all of them, or more. */
  private static void assertFlat(Rig rig, int rounds, IntConsumer round) {
    IntStream.range(0, rounds / 10).forEach(round);
    Load early = Load.of(rig);
    int threadSlack = 16 + 2 * Runtime.getRuntime().availableProcessors();
    Heap.assertFlat(
        rounds,
        () -> {
          IntStream.range(0, rounds).forEach(round);
          Load late = Load.of(rig);
          assertAtMost(early.driverObjects() + 64, late.driverObjects(), "Open driver objects");
          assertAtMost(
              early.driverBytes() + MIB, late.driverBytes(), "Bytes that the driver holds");
          assertAtMost(early.threads() + threadSlack, late.threads(), "Threads");
        });
  }

  private record Load(long driverObjects, long driverBytes, long threads) {
    static Load of(Rig rig) {
      rig.device().synchronize();
      return new Load(
          rig.probe().openObjects(),
          rig.probe().allocatedBytes(),
          ManagementFactory.getThreadMXBean().getThreadCount());
    }
  }
}
