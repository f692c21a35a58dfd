package dev.ferry.tck.rules;

import static dev.ferry.tck.rig.Expectations.assertAtMost;
import static dev.ferry.tck.rig.Rig.GIB;
import static dev.ferry.tck.rig.Rig.MIB;
import static dev.ferry.tck.rules.Steps.assertWorks;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.TimedMarker;
import dev.ferry.tck.rig.BareQueue;
import dev.ferry.tck.rig.Crowd;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tests that call the SPI itself, for faults that the runtime would mask or make dear to find. */
final class DriverRules {
  @Rule(value = "ARRAY-1", thorough = true)
  void offsetsKeepAllTheirBits(Rig rig) {
    long top = rig.info().maxAllocationBytes() >= 4 * GIB + MIB ? 4 * GIB : 2 * GIB;
    rig.requireRoom(top + MIB);
    try (BareQueue bare = new BareQueue(rig)) {
      Memory memory = bare.allocate(top + MIB);
      Map<Long, byte[]> marks = new LinkedHashMap<>();
      for (long offset = 5; offset < top + MIB; offset += GIB) {
        marks.put(offset, rig.bytes(100));
      }
      marks.forEach((offset, bytes) -> bare.write(bytes, memory, offset));
      bare.queue().copy(memory, top + 5, memory, top + 1000, 100);
      marks.put(top + 1000, marks.get(top + 5));
      marks.forEach((offset, bytes) -> bare.assertHolds(bytes, memory, offset));
    }
  }

  @Rule("ORDER-2")
  void queueWaitsForAnotherQueuesMarker(Rig rig) {
    byte[] bytes = rig.bytes(rig.fit(4 * MIB));
    try (BareQueue first = new BareQueue(rig);
        BareQueue second = new BareQueue(rig)) {
      Memory between = first.allocate(bytes.length);
      Memory memory = first.allocate(bytes.length);
      Memory target = second.pinned(new byte[64]);
      first.write(bytes, between, 0);
      first.queue().copy(between, 0, memory, 0, bytes.length);
      try (Marker marker = first.queue().record()) {
        second.queue().waitFor(marker);
        second.queue().copy(memory, bytes.length - 64, target, 0, 64);
        second.finish();
        marker.await();
      }
      byte[] last = Arrays.copyOfRange(bytes, bytes.length - 64, bytes.length);
      BareQueue.assertPinnedHolds(last, target, "a download behind waitFor");
    }
  }

  @Rule("ORDER-2")
  void markerMayCloseBeforeAQueueReachesItsWait(Rig rig) {
    try (BareQueue first = new BareQueue(rig);
        BareQueue second = new BareQueue(rig)) {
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
    try (BareQueue bare = new BareQueue(rig)) {
      byte[] bytes = rig.bytes(64);
      Memory memory = bare.allocate(64);
      Memory target = bare.pinned(new byte[64]);
      bare.write(bytes, memory, 0);
      bare.queue().copy(memory, 0, target, 0, 64);
      try (Marker marker = bare.queue().record()) {
        rig.eventually("isDone() to give true", marker::isDone);
        BareQueue.assertPinnedHolds(bytes, target, "a download said to be done");
      }
    }
  }

  @Rule("ORDER-7")
  void pinnedSegmentIsNativeAndOpenToAnyThread(Rig rig) {
    try (BareQueue bare = new BareQueue(rig)) {
      MemorySegment segment = bare.pinned(new byte[100]).segment().orElseThrow();
      assertTrue(segment.isNative(), "The segment of pinned memory is on the Java heap");
      Crowd.PLATFORM.run(
          1,
          _ ->
              assertTrue(
                  segment.isAccessibleBy(Thread.currentThread()),
                  "The segment of pinned memory is confined to one thread"));
    }
  }

  @Rule("ORDER-7")
  void markerRunsNoOtherTaskWhileItWaits(Rig rig) {
    byte[] bytes = rig.bytes(rig.fit(MIB));
    AtomicReference<@Nullable Thread> waiter = new AtomicReference<>();
    List<Future<?>> bystanders = new ArrayList<>();
    AtomicBoolean intruded = new AtomicBoolean();
    Runnable bystander =
        () -> intruded.compareAndSet(false, waiter.get() == Thread.currentThread());
    try (BareQueue bare = new BareQueue(rig)) {
      Memory source = bare.pinned(bytes);
      Memory memory = bare.allocate(bytes.length);
      Runnable round =
          () -> {
            bare.queue().copy(source, 0, memory, 0, bytes.length);
            IntStream.range(0, 64)
                .forEach(_ -> bystanders.add(CompletableFuture.runAsync(bystander)));
            waiter.set(Thread.currentThread());
            bare.finish();
            waiter.set(null);
          };
      for (int k = 0; k < 16; k++) {
        Crowd.join(CompletableFuture.runAsync(round));
      }
    }
    bystanders.forEach(Crowd::join);
    assertFalse(
        intruded.get(),
        "Marker.await ran another task of the common pool. Wait on a latch, not on a future.");
  }

  @Rule("ORDER-8")
  void markerKeepsTheInterrupt(Rig rig) {
    try (BareQueue bare = new BareQueue(rig)) {
      byte[] bytes = rig.bytes(rig.fit(MIB));
      Memory memory = bare.allocate(bytes.length);
      bare.write(bytes, memory, 0);
      Thread.currentThread().interrupt();
      bare.assertHolds(bytes, memory, 0);
      assertTrue(Thread.interrupted(), "The driver lost the interrupt");
    }
  }

  @Rule("LIFE-4")
  void markerOutlivesItsQueue(Rig rig) {
    Marker plain;
    Optional<TimedMarker> start;
    try (BareQueue brief = new BareQueue(rig)) {
      brief.write(rig.bytes(64), brief.allocate(64), 0);
      plain = brief.queue().record();
      start = brief.queue().tryRecordTimed();
      plain.await();
      start.ifPresent(Marker::await);
    }
    plain.close();
    try (BareQueue later = new BareQueue(rig)) {
      if (start.isPresent()) {
        try (TimedMarker first = start.get();
            TimedMarker end = later.queue().tryRecordTimed().orElseThrow()) {
          end.await();
          assertTrue(end.nanosSince(first) >= 0, "Time ran backwards");
        }
      }
      byte[] bytes = rig.bytes(64);
      Memory memory = later.allocate(64);
      later.write(bytes, memory, 0);
      later.assertHolds(bytes, memory, 0);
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
    try (BareQueue bare = new BareQueue(rig)) {
      List<Memory> blocks = new ArrayList<>();
      Memory source = bare.pinned(rig.bytes(8));
      try {
        for (long taken = 0; taken <= total; taken += block) {
          blocks.add(bare.allocate(block));
        }
      } catch (DeviceOutOfMemoryException expected) {
        assertFalse(blocks.isEmpty(), "An empty device has no room");
      }
      // A driver may hand out more than it said it has, but whatever it hands out must work.
      blocks.forEach(memory -> bare.queue().copy(source, 0, memory, block - 8, 8));
      bare.finish();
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
    for (int attempt = 0; attempt < 32 && leastLoss > rounds * block / 4 * 3; attempt++) {
      long before = driver.freeBytes().orElse(0);
      for (long round = 0; round < rounds; round++) {
        try (BareQueue bare = new BareQueue(rig)) {
          bare.write(new byte[1], bare.allocate(block), 0);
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
            assertWorks(brief);
          }
        };
    use.run();
    int opens = 6;
    Set<Long> before = liveThreads();
    for (int k = 0; k < opens; k++) {
      use.run();
    }
    // Threads may take a while to end, and a shared pool may have grown a little.
    rig.eventually(
        "the threads of closed drivers to end",
        () -> Sets.difference(liveThreads(), before).size() < opens);
  }

  private static Set<Long> liveThreads() {
    return Set.copyOf(Longs.asList(ManagementFactory.getThreadMXBean().getAllThreadIds()));
  }
}
