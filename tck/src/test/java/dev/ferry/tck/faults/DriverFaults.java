package dev.ferry.tck.faults;

import static dev.ferry.tck.rig.Expectations.refuses;
import static java.util.Objects.requireNonNull;

import dev.ferry.DeviceException;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import dev.ferry.tck.toy.ToyMarker;
import dev.ferry.tck.toy.ToyQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Mistakes about threads, contexts, failures and discovery. */
final class DriverFaults {
  private static final String REFUSAL = "invalid context";

  private DriverFaults() {}

  static List<Fault> all() {
    return List.of(
        new Fault(
                "a queue works only on the thread that made it",
                "ORDER-7",
                refusing(
                    _ -> {
                      Thread maker = Thread.currentThread();
                      return () -> Thread.currentThread() != maker;
                    }))
            .saying(REFUSAL),
        new Fault(
                "virtual threads have no context",
                "ORDER-7",
                refusing(_ -> () -> Thread.currentThread().isVirtual()))
            .saying(REFUSAL),
        new Fault("the latest driver's context is always current", "COPY-5", sharingOneContext())
            .saying(REFUSAL),
        new Fault("closing one driver ends them all", "LIFE-6", closingEveryContext())
            .saying(REFUSAL),
        new Fault("high priority is refused", "LIFE-4", Toy.MINIMAL.withDrivers(Unranked::new))
            .saying("no priorities"),
        new Fault(
                "a marker dies with its queue", "LIFE-4", Toy.FULL.withQueues(TakingItsClock::new))
            .saying("The queue is gone")
            .foundBy("markerOutlivesItsQueue", Size.REDUCED),
        new Fault(
                "each queue leaks a thread",
                "MEM-3",
                Toy.MINIMAL.withQueues(driver -> leakingAThread(new ToyQueue(driver))))
            .saying("Threads: expected at most"),
        new Fault(
                "each driver leaks a thread",
                "LIFE-5",
                Toy.MINIMAL.withDrivers(toy -> leakingAThread(new ToyDriver(toy))))
            .hanging("closedDriverLeavesNoThreads"),
        new Fault("each marker leaks on the heap", "MEM-3", Toy.MINIMAL.withQueues(Hoarding::new))
            .saying("Java heap")
            .foundBy("ignoredEventsLeaveNothing", Size.REDUCED),
        new Fault("each fill leaks its pattern", "MEM-3", hoardingPatterns())
            .saying("Java heap")
            .dearlyFoundBy("commandsAndMarkersLeaveNothingOnTheHeap"),
        new Fault(
                "the second device has the first one's context",
                "LIFE-6",
                refusing(driver -> () -> driver.index() == 1))
            .saying(REFUSAL)
            .foundBy("secondDeviceWorksBesideTheFirst"),
        new Fault(
                "fills alone do not set the context", "ORDER-7", Toy.FULL.withQueues(Careless::new))
            .saying(REFUSAL)
            .foundBy("everyCallWorksOnAnyThread"),
        new Fault(
                "an interrupt refuses a command",
                "ORDER-7",
                refusing(_ -> () -> Thread.currentThread().isInterrupted()))
            .saying(REFUSAL)
            .foundBy("everyCallWorksOnAnyThread"),
        new Fault("launches pass their scalars through one buffer", "ORDER-7", sharingScalars())
            .foundBy("threadsGiveOneKindOfCommandAtOnce", Size.DEFAULT),
        new Fault("polling does not see an error", "ERROR-2", Toy.HOST.withQueues(Blind::new))
            .saying("nothing was thrown")
            .foundBy("markersReportAFailedCommand"),
        new Fault("an error is swallowed", "ERROR-2", Toy.HOST.withQueues(Swallowing::new))
            .saying("nothing was thrown"),
        new Fault(
                "listing devices prints",
                "SELECT-3",
                Toy.MINIMAL.withListing(
                    devices -> {
                      System.out.print(' ');
                      return devices;
                    }))
            .saying("printed")
            .foundBy("backendListsItsDevicesQuietly", Size.REDUCED));
  }

  /** Each new queue gets a condition, under which it refuses commands. */
  private static Toy refusing(Function<ToyDriver, BooleanSupplier> conditions) {
    return Toy.MINIMAL.withQueues(
        driver ->
            new ToyQueue(driver) {
              private final BooleanSupplier refuses = conditions.apply(driver);

              @Override
              protected void submit(Runnable command) {
                if (refuses.getAsBoolean()) {
                  throw new DeviceException(REFUSAL);
                }
                super.submit(command);
              }
            });
  }

  private static Toy sharingOneContext() {
    AtomicReference<ToyDriver> current = new AtomicReference<>();
    return refusing(driver -> () -> current.get() != driver)
        .withDrivers(toy -> current.updateAndGet(_ -> new ToyDriver(toy)));
  }

  private static Toy closingEveryContext() {
    AtomicBoolean isReset = new AtomicBoolean();
    return refusing(_ -> isReset::get)
        .withDrivers(
            toy ->
                new ToyDriver(toy) {
                  @Override
                  public void close() {
                    isReset.set(true);
                  }
                });
  }

  private static <T> T leakingAThread(T owner) {
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              while (!Thread.interrupted()) {
                LockSupport.park();
              }
            });
    return owner;
  }

  private static final class Unranked extends ToyDriver {
    Unranked(Toy toy) {
      super(toy);
    }

    @Override
    public CommandQueue newQueue(String name, Priority priority) {
      if (priority == Priority.HIGH) {
        throw new DeviceException("There are no priorities");
      }
      return super.newQueue(name, priority);
    }
  }

  private static final class TakingItsClock extends FullQueue {
    private volatile boolean isClosed;

    TakingItsClock(ToyDriver driver) {
      super(driver);
    }

    @Override
    public ToyMarker record() {
      return new ToyMarker(this, submitted()) {
        @Override
        public long nanosSince(TimedMarker other) {
          other.await();
          return super.nanosSince(other);
        }

        @Override
        public void await() {
          if (isClosed) {
            throw new DeviceException("The queue is gone");
          }
          super.await();
        }
      };
    }

    @Override
    public void close() {
      isClosed = true;
    }
  }

  private static final class Hoarding extends ToyQueue {
    private final List<byte[]> hoard = new ArrayList<>();

    Hoarding(ToyDriver driver) {
      super(driver);
    }

    @Override
    public ToyMarker record() {
      hoard.add(new byte[32]);
      return super.record();
    }
  }

  private static final class Swallowing extends FullQueue {
    Swallowing(ToyDriver driver) {
      super(driver);
    }

    @Override
    public void run(Runnable task) {
      super.run(new FutureTask<>(task, true));
    }
  }

  private static Toy hoardingPatterns() {
    List<byte[]> hoard = new ArrayList<>();
    return RegionFaults.fillingWith(
        pattern -> {
          hoard.add(pattern);
          return pattern;
        });
  }

  private static Toy sharingScalars() {
    AtomicReference<KernelArgument> buffer = new AtomicReference<>();
    return KernelFaults.passing(
        argument -> {
          if (argument instanceof KernelArgument.Array) {
            return argument;
          }
          buffer.set(argument);
          Thread.yield();
          return requireNonNull(buffer.get());
        });
  }

  private static final class Careless extends FullQueue {
    private final ThreadLocal<Boolean> hasContext = ThreadLocal.withInitial(() -> false);

    Careless(ToyDriver driver) {
      super(driver);
    }

    @Override
    protected void submit(Runnable command) {
      hasContext.set(true);
      super.submit(command);
    }

    @Override
    public boolean tryFill(Region target, byte[] pattern) {
      if (!hasContext.get()) {
        throw new DeviceException(REFUSAL);
      }
      return super.tryFill(target, pattern);
    }
  }

  private static final class Blind extends FullQueue {
    Blind(ToyDriver driver) {
      super(driver);
    }

    @Override
    public ToyMarker record() {
      return new ToyMarker(this, submitted()) {
        @Override
        public boolean isDone() {
          try {
            return super.isDone();
          } catch (DeviceException e) {
            return true;
          }
        }
      };
    }
  }
}
