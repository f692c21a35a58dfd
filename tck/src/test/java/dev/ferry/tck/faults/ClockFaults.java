package dev.ferry.tck.faults;

import com.google.common.base.Suppliers;
import dev.ferry.spi.TimedMarker;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import dev.ferry.tck.toy.ToyMarker;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;

/** Mistakes in timed markers. */
final class ClockFaults {
  private static final String ONE_CLOCK = "everyQueueReadsOneClock";
  private static final String OUT_OF_BOUNDS = "by the host's clock";

  private ClockFaults() {}

  static List<Fault> all() {
    return List.of(
        fault("the clock never moves", measuring(_ -> 0))
            .foundBy("timeBetweenEventsIsTheHostsTime"),
        fault("the clock counts microseconds", measuring(nanos -> nanos / 1000)).foundBy(ONE_CLOCK),
        fault("the clock runs a thousand times too fast", measuring(nanos -> nanos * 1000))
            .foundBy(ONE_CLOCK),
        fault("an interval has no sign", measuring(Math::abs)).foundBy(ONE_CLOCK),
        fault(
                "an interval has 32 bits",
                measuring(nanos -> Long.signum(nanos) * (Math.abs(nanos) & 0xffffffffL)))
            .dearlyFoundBy("intervalOfSecondsKeepsAllItsBits"),
        fault("each queue's clock starts with it", Toy.FULL.withQueues(OwnClock::new))
            .foundBy(ONE_CLOCK),
        fault(
                "the time is taken when it is asked for",
                stamping(() -> Suppliers.memoize(System::nanoTime)))
            .foundBy("markerIsTimedWhenItIsReachedNotWhenItIsAsked"),
        fault(
                "the time is taken when it is recorded",
                stamping(() -> Suppliers.ofInstance(System.nanoTime())))
            .saying("still pending")
            .dearlyFoundBy("markerIsTimedWhenItIsReachedNotWhenItIsRecorded"));
  }

  private static Fault fault(String name, Toy toy) {
    return new Fault(name, "ORDER-5", toy).saying(OUT_OF_BOUNDS);
  }

  private static Toy measuring(LongUnaryOperator twist) {
    return OrderFaults.marking(
        (queue, position) ->
            new ToyMarker(queue, position) {
              @Override
              public long nanosSince(TimedMarker other) {
                return twist.applyAsLong(super.nanosSince(other));
              }
            });
  }

  /** Each marker gets a clock, which it reads after each wait and for each interval. */
  private static Toy stamping(Supplier<Supplier<Long>> clocks) {
    return OrderFaults.marking(
        (queue, position) ->
            new ToyMarker(queue, position) {
              private final Supplier<Long> clock = clocks.get();

              @Override
              public void await() {
                super.await();
                var _ = nanos();
              }

              @Override
              protected long nanos() {
                return clock.get();
              }
            });
  }

  private static final class OwnClock extends FullQueue {
    private final long start = System.nanoTime();

    OwnClock(ToyDriver driver) {
      super(driver);
    }

    @Override
    public ToyMarker record() {
      return new ToyMarker(this, submitted()) {
        @Override
        protected long nanos() {
          return super.nanos() - start;
        }
      };
    }
  }
}
