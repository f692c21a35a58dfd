package dev.ferry.tck.rules;

import static dev.ferry.Capability.ADOPT;
import static dev.ferry.Capability.PIN;
import static dev.ferry.tck.rig.Expectations.assertAtMost;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.primitives.Longs;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Priority;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.tck.bare.Bare;
import dev.ferry.tck.bare.BareQueue;
import dev.ferry.tck.bare.Block;
import dev.ferry.tck.bare.Command;
import dev.ferry.tck.bare.Jumble;
import dev.ferry.tck.rig.Heap;
import dev.ferry.tck.rig.HostBudget;
import dev.ferry.tck.rig.HostMemory;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;

/** Allocation on the driver alone, where no pool stands in between. */
final class BareMemoryRules {
  /** A device up to this size is cheap to fill. */
  private static final long SMALL_DEVICE = 256 * MIB;

  private static final int MOST_BLOCKS = 20_000;
  private static final int LEAK_ATTEMPTS = 12;

  /** The two sorts of memory. */
  enum Space {
    ON_DEVICE,
    ON_HOST
  }

  /** Allocators serve large and small requests in different ways. */
  enum Grain {
    ONE_BLOCK,
    MANY_BLOCKS
  }

  @Rule("ARRAY-4")
  void thousandsOfAllocationsKeepTheirOwnBytes(Rig rig) {
    Bare bare = Bare.on(rig);
    SplittableRandom random = bare.random();
    BareQueue queue = bare.queue();
    Block noise = bare.noise(DEVICE, 16 * KIB);
    List<Block> open = new ArrayList<>();
    long count = Math.min(rig.scaled(150, 4900, 10_000), rig.info().totalBytes() / (8 * KIB));
    for (int wave = 0; wave < 3; wave++) {
      while (open.size() < count) {
        int bytes =
            Math.max(1, (1 << random.nextInt(13)) + random.nextInt(-1, 2) * random.nextInt(1, 18));
        open.add(bare.blank(open.size() % 8 == 0 ? PINNED : DEVICE, bytes));
        queue.copy(noise.range(random.nextInt(8 * KIB), bytes), open.getLast().all());
      }
      bare.assertMatchesShadow();
      Collections.shuffle(open, random);
      for (int k = 0; k < count / 8; k++) {
        bare.free(open.removeLast());
      }
    }
    bare.assertMatchesShadow();
  }

  @Rule("ARRAY-1")
  void allocationAfterASmallerOneHasAllItsBytes(Rig rig, Space space) {
    Bare bare = Bare.on(rig);
    Kind kind = space == Space.ON_DEVICE ? DEVICE : PINNED;
    BareQueue queue = bare.queue();
    Block noise = bare.noise(DEVICE, 64);
    for (int power = 64; 2 * power <= rig.fit(8 * MIB); power *= 4) {
      for (int bytes : new int[] {power, power + 1, power + power / 2 + 3}) {
        List<Block> neighbours = List.of(bare.noise(kind, bytes), bare.noise(kind, bytes));
        neighbours.forEach(block -> queue.copy(noise.all(), block.range(bytes - 64, 64)));
        bare.assertMatchesShadow();
        neighbours.forEach(bare::free);
      }
    }
  }

  @Rule("MEM-2")
  void deviceRunsOutAtAllocateAndRecovers(Rig rig) {
    Driver driver = rig.probe();
    long total = rig.info().totalBytes();
    long block = Longs.min(256 * MIB, rig.info().maxAllocationBytes(), total / 32);
    long count = total / block + 2;
    if (count > MOST_BLOCKS) {
      throw Skip.notApplicable(
          "maxAllocationBytes: it takes %s allocations to fill the device".formatted(count));
    }
    Optional<HostBudget> budget =
        total <= SMALL_DEVICE ? Optional.empty() : Optional.of(HostBudget.require(rig, total));
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Block sent = bare.noise(PINNED, 8 * KIB);
    Block received = bare.noise(PINNED, 8);
    OptionalLong freeBefore = driver.freeBytes();
    List<Memory> blocks = new ArrayList<>();
    try {
      int refusals = 0;
      // A refusal must cost nothing, however often it comes.
      while (blocks.size() < count && refusals < 40) {
        budget.ifPresent(HostBudget::check);
        try {
          blocks.add(driver.allocate(block));
        } catch (DeviceOutOfMemoryException expected) {
          refusals++;
        }
      }
      assertFalse(blocks.isEmpty(), "An empty device has no room");
      // A driver may hand out more than it said it has, but whatever it hands out must work.
      for (int k = 0; k < blocks.size(); k++) {
        budget.ifPresent(HostBudget::check);
        queue.raw().copy(sent.memory(), k % 8000, blocks.get(k), block - 8, 8);
        queue.raw().copy(blocks.get(k), block - 8, received.memory(), 0, 8);
        queue.expectCopy(sent.range(k % 8000, 8), received.all());
        bare.assertMatchesShadow(received.all());
      }
      Steps.assertFreeBytesAreInRange(rig);
      if (refusals > 0 && blocks.size() > count / 2 && freeBefore.isPresent()) {
        assertAtMost(
            freeBefore.getAsLong() - 1,
            driver.freeBytes().orElse(0),
            "freeBytes() of a full device");
      }
    } finally {
      queue.close();
      blocks.forEach(Memory::close);
    }
    driver.allocate(block).close();
    new Jumble(bare).tour();
  }

  @Rule("MEM-3")
  void smallDeviceCanBeUsedManyTimesOver(Rig rig) {
    long total = rig.info().totalBytes();
    if (total > SMALL_DEVICE) {
      throw Skip.notApplicable(
          "totalBytes: the test is for devices of up to 256 MiB, and this has " + total);
    }
    long block = rig.fit(8 * MIB);
    for (long used = 0; used < 2 * total; used += block) {
      rig.probe().allocate(block - 1).close();
      rig.probe().allocatePinned(block - 1).close();
    }
  }

  @Rule("MEM-3")
  void freedMemoryComesBack(Rig rig, Space space, Grain grain) {
    Driver driver = rig.probe();
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    // No common allocator keeps a block of this size for later.
    long volume = Math.min(rig.scaled(4 * MIB, 40 * MIB, 40 * MIB), rig.info().totalBytes() / 8);
    long block =
        Longs.min(
            volume, grain == Grain.ONE_BLOCK ? volume : 96 * KIB, rig.info().maxAllocationBytes());
    Block filler = bare.noise(DEVICE, (int) Math.min(block, rig.fit(MIB)));
    List<Gauge> gauges = new ArrayList<>();
    if (driver.freeBytes().isPresent()) {
      gauges.add(new Gauge("Free bytes lost", () -> -driver.freeBytes().orElse(0), volume));
    }
    // The JVM's own growth would drown a reduced run's few bytes.
    if (HostMemory.residentBytes().isPresent() && volume >= 32 * MIB) {
      gauges.add(
          new Gauge("Resident bytes gained", () -> HostMemory.residentBytes().orElse(0), volume));
    }
    for (int attempt = 0; attempt < LEAK_ATTEMPTS; attempt++) {
      List<Memory> blocks = new ArrayList<>();
      try {
        for (long taken = 0; taken < volume; taken += block) {
          blocks.add(
              space == Space.ON_DEVICE ? driver.allocate(block) : driver.allocatePinned(block));
          for (long at = 0; at + filler.byteSize() <= block; at += filler.byteSize()) {
            queue.raw().copy(filler.memory(), 0, blocks.getLast(), at, filler.byteSize());
          }
        }
        queue.finish();
        gauges.forEach(Gauge::readWhileHeld);
      } finally {
        queue.finish();
        blocks.forEach(Memory::close);
      }
      if (attempt > 1) {
        // A driver may leave its memory to the collector.
        System.gc();
      }
      gauges.forEach(Gauge::readWhenFreed);
      if (attempt > 0 && gauges.stream().noneMatch(Gauge::isSuspicious)) {
        break;
      }
    }
    gauges.forEach(Gauge::assertNoLeak);
    if (gauges.stream().noneMatch(Gauge::seesTheMemory)) {
      throw Skip.notApplicable(
          "Driver.freeBytes: neither it nor the process's size shows this memory, so a leak would not show");
    }
  }

  /** A figure that rises with the memory in use, and that other processes and threads move too. */
  private static final class Gauge {
    private final String name;
    private final LongSupplier figure;
    private final long threshold;
    private long last;
    private int rises;
    private int returns;
    private int attempts;
    private long lost;

    Gauge(String name, LongSupplier figure, long volume) {
      this.name = name;
      this.figure = figure;
      threshold = volume / 2;
      last = figure.getAsLong();
    }

    void readWhileHeld() {
      rises += figure.getAsLong() - last >= threshold ? 1 : 0;
    }

    void readWhenFreed() {
      long loss = figure.getAsLong() - last;
      last += loss;
      lost += loss;
      attempts++;
      returns += loss < threshold ? 1 : 0;
    }

    boolean seesTheMemory() {
      return rises > 0;
    }

    boolean isSuspicious() {
      return seesTheMemory() && returns < 2;
    }

    void assertNoLeak() {
      assertFalse(
          isSuspicious(),
          "%s by allocating and freeing %s bytes %s times: %s"
              .formatted(name, 2 * threshold, attempts, lost));
    }
  }

  @Rule("MEM-3")
  void freeBytesReturnToTheByte(Rig rig) {
    Driver driver = rig.probe();
    if (driver.freeBytes().isEmpty()) {
      throw Skip.notApplicable("Driver.freeBytes: the driver cannot tell");
    }
    Steps.assertFreeBytesAreInRange(rig);
    Set<Long> losses = new HashSet<>();
    // Other processes take memory too, but not the same amount in step with every round.
    for (int round = 0; round < 16; round++) {
      long before = driver.freeBytes().orElse(0);
      try (Memory memory = driver.allocate(1001)) {
        if (rig.info().supports(ADOPT) && !memory.nativeHandles().isEmpty()) {
          driver.adopt(memory.nativeHandles().getFirst(), 0, 1001).memory().close();
        }
      }
      if (rig.info().supports(PIN)) {
        driver.pin(Arena.ofAuto().allocate(1001)).close();
      }
      driver.allocatePinned(1001).close();
      driver.newQueue("brief", Priority.NORMAL).close();
      losses.add(before - driver.freeBytes().orElse(0));
    }
    assertTrue(
        losses.size() > 1 || losses.contains(0L),
        "Free bytes lost by each round of allocating and freeing: " + losses);
  }

  @Rule("LIFE-5")
  void driversOpenAndCloseDozensOfTimes(Rig rig) {
    Set<Long> losses = new HashSet<>();
    // A context may take a good part of a second, so the count is what a short time allows.
    long end = System.nanoTime() + Duration.ofMillis(rig.scaled(100, 500, 3000)).toNanos();
    int opens = 0;
    for (; opens < 4 || (opens < 270 && System.nanoTime() - end < 0); opens++) {
      long before = rig.probe().freeBytes().orElse(0);
      try (Rig brief = rig.independent()) {
        Bare bare = Bare.on(brief);
        Block block = bare.noise(DEVICE, 8 * KIB);
        // Compiling is dear, and only free bytes would show code that stays behind.
        if (before > 0) {
          bare.queue().tryAdd(block.range(0, 16), 1);
        }
        bare.assertMatchesShadow();
      }
      losses.add(before - rig.probe().freeBytes().orElse(0));
    }
    assertTrue(
        losses.size() > 1 || losses.contains(0L),
        "Free bytes lost with each of %s drivers: %s".formatted(opens, losses));
  }

  @Rule("MEM-3")
  void commandsAndMarkersLeaveNothingOnTheHeap(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue first = bare.queue();
    BareQueue second = bare.queue();
    Block block = bare.noise(DEVICE, 16);
    Map<Kind, Block> partners =
        Map.of(DEVICE, bare.noise(DEVICE, 16), PINNED, bare.noise(PINNED, 16));
    List<Command> commands =
        List.of(
            Command.UPLOAD,
            Command.DOWNLOAD,
            Command.STRIDED_COPY_IN,
            Command.FILL,
            Command.LAUNCH);
    IntConsumer hundreds =
        count -> {
          for (int hundred = 0; hundred < count; hundred++) {
            List<Marker> markers = new ArrayList<>();
            for (int k = 0; k < 100; k++) {
              for (Command command : commands) {
                Block partner = requireNonNull(partners.get(command.partner()));
                command.tryOn(first, block.all(), partner.all(), bare.random().nextLong());
              }
              first.tryRecordTimed().ifPresent(markers::add);
              markers.add(first.record());
              second.waitFor(markers.getLast());
              // Freeing is slow on some drivers.
              if (k % 20 == 0) {
                bare.driver().allocate(16).close();
              }
            }
            bare.assertMatchesShadow();
            markers.forEach(bare::release);
          }
        };
    hundreds.accept(2);
    int count = rig.scaled(3, 25, 100);
    Heap.assertFlat(100 * count, () -> hundreds.accept(count));
  }
}
