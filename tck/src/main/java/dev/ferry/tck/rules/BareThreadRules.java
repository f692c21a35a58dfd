package dev.ferry.tck.rules;

import static dev.ferry.Capability.INTEROP;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;
import static dev.ferry.tck.rules.Steps.assertWorks;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Memory;
import dev.ferry.spi.TimedMarker;
import dev.ferry.tck.bare.Bare;
import dev.ferry.tck.bare.BareQueue;
import dev.ferry.tck.bare.Block;
import dev.ferry.tck.bare.Caller;
import dev.ferry.tck.bare.Command;
import dev.ferry.tck.bare.Jumble;
import dev.ferry.tck.rig.Crowd;
import dev.ferry.tck.rig.Rig;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The driver alone, called by any thread, by several at once, and beside other drivers. */
final class BareThreadRules {
  private static final int THREADS = 3;

  /** How many steps one thread may get ahead of the next. */
  private static final int LEAD = 100;

  @Rule("ORDER-7")
  void everyCallWorksOnAnyThread(Rig parent, Caller caller) throws IOException {
    Rig rig = parent.independent();
    Bare bare = Bare.on(rig, caller);
    Driver driver = bare.driver();
    new Jumble(bare).tour();
    caller.get(driver::freeBytes);
    BareQueue queue = bare.queue();
    Optional<TimedMarker> start = queue.tryRecordTimed();
    Optional<TimedMarker> end = queue.tryRecordTimed();
    if (start.isPresent() && end.isPresent()) {
      bare.poll(start.get());
      bare.await(end.get());
      assertTrue(caller.get(() -> end.get().nanosSince(start.get())) >= 0, "Time ran backwards");
    }
    bare.close();
    caller.run(driver::close);
  }

  @Rule("ORDER-7")
  void pinnedSegmentIsNativeAndOpenToAnyThread(Rig rig) {
    MemorySegment segment = Bare.on(rig).noise(PINNED, 100).memory().segment().orElseThrow();
    Crowd.PLATFORM.run(
        1,
        _ ->
            assertTrue(
                segment.isAccessibleBy(Thread.currentThread()),
                "The segment of pinned memory is confined to one thread"));
  }

  @Rule("ORDER-7")
  void threadsGiveOneKindOfCommandAtOnce(Rig rig) {
    int cells = Math.min(rig.scaled(50, 1000, 4000), rig.fit(MIB) / 32);
    List<Bare> threads = IntStream.range(0, THREADS).mapToObj(_ -> Bare.on(rig)).toList();
    List<BareQueue> queues = threads.stream().map(Bare::queue).toList();
    for (Command command :
        EnumSet.complementOf(EnumSet.of(Command.COPY_OUT, Command.STRIDED_COPY_OUT))) {
      List<Block> blocks = threads.stream().map(bare -> bare.noise(DEVICE, 32 * cells)).toList();
      List<Block> partners =
          threads.stream().map(bare -> bare.noise(command.partner(), 32 * cells)).toList();
      // Launches add up, so their cells can be used again without hiding a mistake.
      int most = command == Command.LAUNCH ? 20 * cells : cells;
      inStep(
          Duration.ofMillis(rig.scaled(20, 200, 500)),
          most,
          (number, step) -> {
            SplittableRandom random = threads.get(number).random();
            long offset = 32L * (step % cells);
            long bytes = 16L * random.nextInt(1, 3);
            if (step % 500 == 499) {
              queues.get(number).finish();
            }
            return command.tryOn(
                queues.get(number),
                blocks.get(number).range(offset, bytes),
                partners.get(number).range(offset, bytes),
                random.nextLong());
          });
      for (int number = 0; number < THREADS; number++) {
        threads.get(number).assertMatchesShadow();
        threads.get(number).free(blocks.get(number));
        threads.get(number).free(partners.get(number));
      }
    }
  }

  /**
   * Has each thread take up to {@code most} steps, until one gives false or the time is used. None
   * gets far ahead, or a short loop would be over before the next thread had a core.
   */
  @SuppressWarnings("ThreadPriorityCheck") // A parked thread would wake too late to keep step.
  private static void inStep(Duration time, int most, BiPredicate<Integer, Integer> step) {
    AtomicIntegerArray taken = new AtomicIntegerArray(THREADS);
    Crowd.PLATFORM.run(
        THREADS,
        number -> {
          long end = System.nanoTime() + time.toNanos();
          try {
            for (int k = 0;
                k < most && (k < 20 || System.nanoTime() - end < 0) && step.test(number, k);
                k++) {
              taken.set(number, k);
              while (taken.get((number + 1) % THREADS) < k - LEAD) {
                Thread.yield();
              }
            }
          } finally {
            taken.set(number, Integer.MAX_VALUE);
          }
        });
  }

  @Rule("ORDER-7")
  void threadsMakeQueuesAndMarkersAtOnce(Rig rig) {
    List<Bare> threads = IntStream.range(0, THREADS).mapToObj(_ -> Bare.on(rig)).toList();
    Crowd.PLATFORM.run(
        THREADS,
        number -> {
          Jumble jumble = new Jumble(threads.get(number));
          for (int round = 0; round < rig.scaled(3, 40, 200); round++) {
            jumble.round();
            threads.get(number).queue().close();
          }
        });
  }

  @Rule("ORDER-7")
  void threadsAllocateAndFreeAtOnce(Rig rig) {
    List<Bare> threads = IntStream.range(0, THREADS).mapToObj(_ -> Bare.on(rig)).toList();
    List<List<Block>> kept = threads.stream().<List<Block>>map(_ -> new ArrayList<>()).toList();
    Crowd.PLATFORM.run(
        THREADS,
        number -> {
          Bare bare = threads.get(number);
          for (int k = 0; k < rig.scaled(40, 600, 3000); k++) {
            kept.get(number).add(bare.blank(k % 6 == 0 ? PINNED : DEVICE, 64));
            if (k % 4 == 3) {
              bare.free(kept.get(number).removeLast());
            }
          }
        });
    for (int number = 0; number < THREADS; number++) {
      Bare bare = threads.get(number);
      BareQueue queue = bare.queue();
      Block noise = bare.noise(DEVICE, 8 * KIB);
      kept.get(number)
          .forEach(block -> queue.copy(noise.range(bare.random().nextInt(8000), 64), block.all()));
      queue.finish();
    }
    threads.forEach(Bare::assertMatchesShadow);
  }

  @Rule("LIFE-6")
  void twoDriversOfOneDeviceShareNothing(Rig rig) {
    assertShareNothing(rig, rig.independent());
  }

  @Rule("LIFE-6")
  void secondDeviceWorksBesideTheFirst(Rig rig) {
    assertShareNothing(rig, rig.onSecondDevice());
  }

  private static void assertShareNothing(Rig lasting, Rig brief) {
    List<Jumble> jumbles = List.of(new Jumble(Bare.on(lasting)), new Jumble(Bare.on(brief)));
    jumbles.forEach(Jumble::tour);
    Crowd.PLATFORM.run(
        2,
        number ->
            IntStream.range(0, lasting.scaled(3, 20, 200))
                .forEach(_ -> jumbles.get(number).round()));
    jumbles.forEach(Jumble::round);
    Steps.assertFreeBytesAreInRange(brief);
    brief.close();
    new Jumble(Bare.on(lasting)).tour();
    jumbles.getFirst().round();
  }

  @Rule(value = "NATIVE-2", needs = INTEROP)
  void actionRunsAtOnceOnABusyQueue(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Memory memory = bare.noise(DEVICE, 16).memory();
    Supplier<List<Object>> handles =
        () ->
            List.of(
                rawHandle(bare.driver().nativeHandles()),
                rawHandle(queue.raw().nativeHandles()),
                rawHandle(memory.nativeHandles()));
    List<Object> before = handles.get();
    if (bare.driver().runsOnHost()) {
      assertEquals(
          memory.segment().orElseThrow().address(),
          before.getLast(),
          "The raw handle of the host's memory");
    }
    List<Thread> threads = new CopyOnWriteArrayList<>();
    queue.slow(10);
    queue.raw().interop(() -> threads.add(Thread.currentThread()));
    assertEquals(List.of(Thread.currentThread()), threads, "The threads that ran the action");
    assertEquals(before, handles.get(), "The raw handles, asked again");
    new Jumble(bare).tour();
  }

  private static Object rawHandle(List<Object> handles) {
    return handles.stream()
        .filter(Long.class::isInstance)
        .findFirst()
        .orElseThrow(() -> new AssertionError("There is no Long among the handles " + handles));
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
