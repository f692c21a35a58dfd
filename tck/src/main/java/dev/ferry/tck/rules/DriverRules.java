package dev.ferry.tck.rules;

import static dev.ferry.DataType.INT8;
import static dev.ferry.tck.rig.Rig.GIB;
import static dev.ferry.tck.rig.Rig.MIB;
import static dev.ferry.tck.rules.Expectations.assertAtMost;
import static dev.ferry.tck.rules.Expectations.eventually;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.primitives.Longs;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.tck.rig.Difference;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Tests that call the SPI itself, for faults that the runtime would mask or make dear to find. */
final class DriverRules {
  @Rule(value = "ARRAY-1", thorough = true)
  void offsetsKeepAllTheirBits(Rig rig) {
    long top = rig.info().maxAllocationBytes() >= 4 * GIB + MIB ? 4 * GIB : 2 * GIB;
    rig.requireRoom(top + MIB);
    try (Bench bench = new Bench(rig)) {
      Memory memory = bench.allocate(top + MIB);
      Map<Long, byte[]> marks = new LinkedHashMap<>();
      for (long offset = 5; offset < top + MIB; offset += GIB) {
        marks.put(offset, rig.bytes(100));
      }
      marks.forEach((offset, bytes) -> bench.write(bytes, memory, offset));
      bench.queue().copy(memory, top + 5, memory, top + 1000, 100);
      marks.put(top + 1000, marks.get(top + 5));
      marks.forEach((offset, bytes) -> bench.assertHolds(bytes, memory, offset));
    }
  }

  @Rule("ORDER-2")
  void markerMayCloseBeforeAQueueReachesItsWait(Rig rig) {
    try (Bench first = new Bench(rig);
        Bench second = new Bench(rig)) {
      Memory memory = first.allocate(64);
      byte[] bytes = rig.bytes(64);
      first.write(bytes, memory, 0);
      try (Marker marker = first.queue().record()) {
        second.queue().waitFor(marker);
        marker.await();
      }
      second.assertHolds(bytes, memory, 0);
    }
  }

  @Rule("ORDER-5")
  void pollingAloneFinishesTheWork(Rig rig) throws InterruptedException {
    try (Bench bench = new Bench(rig)) {
      byte[] bytes = rig.bytes(64);
      Memory memory = bench.allocate(64);
      Memory target = bench.pinned(new byte[64]);
      bench.write(bytes, memory, 0);
      bench.queue().copy(memory, 0, target, 0, 64);
      try (Marker marker = bench.queue().record()) {
        eventually(marker::isDone);
        byte[] actual = target.segment().orElseThrow().asSlice(0, 64).toArray(JAVA_BYTE);
        Difference.assertNone("a download said to be done", INT8, bytes, actual);
      }
    }
  }

  @Rule("ORDER-8")
  void markerKeepsTheInterrupt(Rig rig) {
    try (Bench bench = new Bench(rig)) {
      byte[] bytes = rig.bytes(rig.fit(MIB));
      Memory memory = bench.allocate(bytes.length);
      bench.write(bytes, memory, 0);
      Thread.currentThread().interrupt();
      bench.assertHolds(bytes, memory, 0);
      assertTrue(Thread.interrupted(), "The driver lost the interrupt");
    }
  }

  @Rule("MEM-2")
  void smallDeviceRunsOutAtAllocate(Rig rig) {
    long total = rig.info().totalBytes();
    if (total > 256 * MIB) {
      throw Skip.notApplicable(
          "totalBytes: the kit exhausts only a device of up to 256 MiB, and this has " + total);
    }
    long block = blockBytes(rig.info());
    try (Bench bench = new Bench(rig)) {
      List<Memory> blocks = new ArrayList<>();
      Memory source = bench.pinned(rig.bytes(8));
      try {
        for (long taken = 0; taken <= total; taken += block) {
          blocks.add(bench.allocate(block));
        }
      } catch (DeviceOutOfMemoryException expected) {
        assertFalse(blocks.isEmpty(), "An empty device has no room");
      }
      // A driver may hand out more than it said it has, but whatever it hands out must work.
      blocks.forEach(memory -> bench.queue().copy(source, 0, memory, block - 8, 8));
      bench.finish();
    }
  }

  @Rule("MEM-3")
  void freedMemoryComesBack(Rig rig) {
    Driver driver = rig.probe();
    long total = rig.info().totalBytes();
    long block = blockBytes(rig.info());
    // On a small device a leak ends in a shortage. On a large one only freeBytes can show it.
    long rounds = total <= 256 * MIB ? 2 * total / block : 8;
    long leastLoss = Long.MAX_VALUE;
    // Other processes take memory too, but not in step with every attempt.
    for (int attempt = 0; attempt < 8 && leastLoss > rounds * block / 4 * 3; attempt++) {
      long before = driver.freeBytes().orElse(0);
      for (long round = 0; round < rounds; round++) {
        try (Bench bench = new Bench(rig)) {
          bench.write(new byte[1], bench.allocate(block), 0);
        }
        driver.allocatePinned(block).close();
      }
      leastLoss = Math.min(leastLoss, before - driver.freeBytes().orElse(0));
    }
    assertAtMost(rounds * block / 4 * 3, leastLoss, "Free bytes lost by allocating and freeing");
  }

  private static long blockBytes(DeviceInfo info) {
    return Longs.min(8 * MIB, info.maxAllocationBytes(), info.totalBytes() / 8);
  }

  @Rule("LIFE-5")
  void closedDriverLeavesNoThreads(Rig rig) throws InterruptedException {
    Runnable use =
        () -> {
          try (Rig brief = rig.independent()) {
            CopyRules.assertWorks(brief);
          }
        };
    use.run();
    int opens = 6;
    int before = ManagementFactory.getThreadMXBean().getThreadCount();
    for (int k = 0; k < opens; k++) {
      use.run();
    }
    // Threads may take a while to end, and a shared pool may have grown a little.
    eventually(() -> ManagementFactory.getThreadMXBean().getThreadCount() < before + opens);
  }
}
