package dev.ferry.tck.faults;

import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Region;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import dev.ferry.tck.toy.ToyMarker;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** Waits that hold in the simplest case alone. */
final class WaitFaults {
  private static final String DOZEN = "eachOfADozenStreamsWaitsForEachOther";
  private static final String IN_A_ROW = "queueWaitsForManyMarkersInARow";

  private WaitFaults() {}

  /** What a faulty wait may go by: the numbers of the queues, and of the marker in its queue. */
  private record Wait(Numbered waiter, Numbered source, long position) {}

  static List<Fault> all() {
    return List.of(
        new Fault(
                "high priority does not wait for low",
                "ORDER-2",
                skipping(
                    w ->
                        w.waiter().priority == Priority.HIGH
                            && w.source().priority == Priority.LOW))
            .foundBy(DOZEN),
        new Fault(
                "queues that share an engine do not wait",
                "ORDER-2",
                skipping(w -> (w.waiter().number - w.source().number) % 8 == 0))
            .foundBy(DOZEN),
        new Fault(
                "a queue's number has 6 bits",
                "ORDER-2",
                skipping(w -> (w.waiter().number - w.source().number) % 64 == 0))
            .foundBy("dozensOfQueuesWaitForOneMarker", Size.DEFAULT),
        new Fault(
                "a queue waits for another once",
                "ORDER-2",
                skipping(w -> !w.waiter().awaited.add(w.source())))
            .foundBy("queueWaitsForOldAndNewMarkersOfAnother"),
        new Fault(
                "the markers of all queues are on one scale",
                "LIFE-4",
                skipping(
                    w ->
                        w.waiter().highest.getAndAccumulate(w.position(), Math::max)
                            >= w.position()))
            .foundBy("queuesComeAndGoBesideOneThatStays"),
        new Fault(
                "only the latest wait counts",
                "ORDER-2",
                Toy.FULL.withQueues(driver -> new Deferring(driver, 1)))
            .foundBy(IN_A_ROW),
        new Fault(
                "four waits in a row count",
                "ORDER-2",
                Toy.FULL.withQueues(driver -> new Deferring(driver, 4)))
            .foundBy(IN_A_ROW),
        new Fault(
                "a marker leaves out the waits before it",
                "ORDER-2",
                Toy.FULL.withQueues(driver -> new Deferring(driver, 100)))
            .foundBy("waitsPassThroughQueuesWithNoCommand"),
        new Fault(
                "strided copies do not wait",
                "ORDER-2",
                Toy.FULL.withQueues(driver -> new Hurrying(driver, Call.TRY_COPY)))
            .foundBy("stridedCopiesAndFillsWaitForAHeldStream"),
        new Fault(
                "fills do not wait",
                "ORDER-2",
                Toy.FULL.withQueues(driver -> new Hurrying(driver, Call.TRY_FILL)))
            .foundBy("stridedCopiesAndFillsWaitForAHeldStream"),
        new Fault(
                "launches do not wait",
                "ORDER-2",
                Toy.FULL.withQueues(driver -> new Hurrying(driver, Call.LAUNCH)))
            .foundBy("everyCommandKeepsItsPlaceBetweenQueues"),
        new Fault(
                "waitFor blocks its caller",
                "ORDER-5",
                Toy.FULL.withQueues(
                    driver ->
                        new FullQueue(driver) {
                          @Override
                          public void waitFor(Marker marker) {
                            marker.await();
                          }
                        }))
            .saying("waitFor blocked")
            .dearlyFoundBy("waitForLeavesTheWaitingToTheQueue"),
        new Fault(
                "an interrupt in mid-wait is lost",
                "ORDER-8",
                OrderFaults.awaiting(WaitFaults::losingLateInterrupts))
            .saying("lost the interrupt")
            .foundBy("markerKeepsAnInterruptInMidWait"));
  }

  private static void losingLateInterrupts(Runnable wait) {
    boolean early = Thread.interrupted();
    wait.run();
    LockSupport.parkNanos(20_000_000);
    if (!early) {
      var _ = Thread.interrupted();
    }
  }

  private static Toy skipping(Predicate<Wait> skips) {
    return Toy.FULL.withDrivers(
        toy ->
            new ToyDriver(toy) {
              private final AtomicInteger made = new AtomicInteger();

              @Override
              public CommandQueue newQueue(String name, Priority priority) {
                return new Numbered(this, made.getAndIncrement(), priority, skips);
              }
            });
  }

  private static final class Numbered extends FullQueue {
    final int number;
    final Priority priority;
    final Set<Numbered> awaited = new HashSet<>();
    final AtomicLong highest = new AtomicLong();
    private final Predicate<Wait> skips;

    Numbered(ToyDriver driver, int number, Priority priority, Predicate<Wait> skips) {
      super(driver);
      this.number = number;
      this.priority = priority;
      this.skips = skips;
    }

    @Override
    public ToyMarker record() {
      return new Known(this, submitted());
    }

    @Override
    public void waitFor(Marker marker) {
      Known known = (Known) marker;
      if (!skips.test(new Wait(this, known.source, known.place))) {
        super.waitFor(marker);
      }
    }
  }

  private static final class Known extends ToyMarker {
    final Numbered source;
    final long place;

    Known(Numbered source, long place) {
      super(source, place);
      this.source = source;
      this.place = place;
    }
  }

  /** Keeps its latest waits for the next command, as a list of events is kept in OpenCL. */
  private static final class Deferring extends FullQueue {
    private final Deque<Marker> waits = new ArrayDeque<>();
    private final int room;

    Deferring(ToyDriver driver, int room) {
      super(driver);
      this.room = room;
    }

    @Override
    public void waitFor(Marker marker) {
      waits.add(marker);
      if (waits.size() > room) {
        waits.remove();
      }
    }

    @Override
    protected void submit(Runnable command) {
      while (!waits.isEmpty()) {
        super.submit(waits.remove()::await);
      }
      super.submit(command);
    }
  }

  /** Runs one kind of command at once if all that is before it is a wait. */
  private static final class Hurrying extends FullQueue {
    private final Call hurried;
    private boolean justWaited;

    Hurrying(ToyDriver driver, Call hurried) {
      super(driver);
      this.hurried = hurried;
    }

    @Override
    public void waitFor(Marker marker) {
      super.waitFor(marker);
      justWaited = true;
    }

    @Override
    protected void submit(Runnable command) {
      justWaited = false;
      super.submit(command);
    }

    @Override
    public boolean tryCopy(Region source, Region target) {
      return give(Call.TRY_COPY, () -> super.tryCopy(source, target));
    }

    @Override
    public boolean tryFill(Region target, byte[] pattern) {
      return give(Call.TRY_FILL, () -> super.tryFill(target, pattern));
    }

    @Override
    public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
      give(Call.LAUNCH, () -> super.launch(kernel, workItems, arguments));
    }

    private boolean give(Call call, Runnable submission) {
      synchronized (driver) {
        boolean hurries = justWaited && call == hurried;
        submission.run();
        if (hurries) {
          pending.addFirst(pending.removeLast());
        }
        return true;
      }
    }
  }
}
