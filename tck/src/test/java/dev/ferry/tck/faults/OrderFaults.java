package dev.ferry.tck.faults;

import dev.ferry.DeviceException;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import dev.ferry.tck.toy.ToyMarker;
import dev.ferry.tck.toy.ToyQueue;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Mistakes in the order of commands, and in markers. */
final class OrderFaults {
  static final Toy IGNORES_WAITS =
      Toy.MINIMAL.withQueues(
          driver ->
              new ToyQueue(driver) {
                @Override
                public void waitFor(Marker marker) {}
              });

  private OrderFaults() {}

  static List<Fault> all() {
    return List.of(
        new Fault("a queue reorders", "ORDER-1", Toy.MINIMAL.withQueues(Reversing::new)),
        new Fault("fills jump the queue", "ORDER-1", Toy.FULL.withQueues(FillingFirst::new)),
        new Fault("waitFor is ignored", "ORDER-2", IGNORES_WAITS),
        new Fault(
                "a wait needs its marker open",
                "ORDER-2",
                Toy.MINIMAL.withQueues(BorrowingMarkers::new))
            .saying("The marker is gone"),
        new Fault("a marker is done early", "ORDER-5", polling(_ -> true)),
        new Fault("polling never ends", "ORDER-5", polling(_ -> false))
            .hanging("pollingAloneFinishesTheWork"),
        new Fault("await returns at once", "ORDER-4", awaiting(_ -> {})).saying("but was"),
        new Fault(
            "a marker leaves out the last command",
            "ORDER-6",
            marking((queue, position) -> new ToyMarker(queue, position - 1))),
        new Fault("the clock runs backwards", "ORDER-5", marking(Backwards::new))
            .saying("Time ran backwards"),
        new Fault(
                "await joins a future",
                "ORDER-7",
                awaiting(wait -> CompletableFuture.runAsync(wait).join()))
            .saying("ran another task")
            .foundBy("markerRunsNoOtherTaskWhileItWaits", Size.REDUCED),
        new Fault(
                "await clears the interrupt",
                "ORDER-8",
                awaiting(
                    wait -> {
                      Thread.interrupted();
                      wait.run();
                    }))
            .saying("lost the interrupt"),
        new Fault(
            "an interrupt ends await",
            "ORDER-8",
            awaiting(
                wait -> {
                  if (!Thread.currentThread().isInterrupted()) {
                    wait.run();
                  }
                })));
  }

  static Toy marking(BiFunction<ToyQueue, Long, ToyMarker> markers) {
    return Toy.FULL.withQueues(
        driver ->
            new FullQueue(driver) {
              @Override
              public ToyMarker record() {
                return markers.apply(this, submitted());
              }
            });
  }

  private static Toy polling(UnaryOperator<Boolean> twist) {
    return marking(
        (queue, position) ->
            new ToyMarker(queue, position) {
              @Override
              public boolean isDone() {
                return twist.apply(super.isDone());
              }
            });
  }

  static Toy awaiting(Consumer<Runnable> twist) {
    return marking(
        (queue, position) ->
            new ToyMarker(queue, position) {
              @Override
              public void await() {
                twist.accept(super::await);
              }
            });
  }

  private static final class Reversing extends ToyQueue {
    Reversing(ToyDriver driver) {
      super(driver);
    }

    @Override
    protected Runnable next() {
      return pending.removeLast();
    }
  }

  private static final class FillingFirst extends FullQueue {
    FillingFirst(ToyDriver driver) {
      super(driver);
    }

    @Override
    public boolean tryFill(Region target, byte[] pattern) {
      synchronized (driver) {
        super.tryFill(target, pattern);
        pending.addFirst(pending.removeLast());
        return true;
      }
    }
  }

  private static final class BorrowingMarkers extends ToyQueue {
    BorrowingMarkers(ToyDriver driver) {
      super(driver);
    }

    @Override
    public ToyMarker record() {
      return new ToyMarker(this, submitted()) {
        private volatile boolean isClosed;

        @Override
        public void await() {
          if (isClosed) {
            throw new DeviceException("The marker is gone");
          }
          super.await();
        }

        @Override
        public void close() {
          isClosed = true;
        }
      };
    }

    @Override
    public void waitFor(Marker marker) {
      submit(marker::await);
    }
  }

  private static final class Backwards extends ToyMarker {
    Backwards(ToyQueue queue, long position) {
      super(queue, position);
    }

    @Override
    public long nanosSince(TimedMarker other) {
      return -super.nanosSince(other);
    }
  }
}
