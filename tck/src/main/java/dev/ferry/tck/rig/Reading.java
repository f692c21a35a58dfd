package dev.ferry.tck.rig;

import static org.junit.jupiter.api.Assertions.fail;

import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Marker;
import dev.ferry.spi.TimedMarker;
import java.util.Optional;

/**
 * A timed marker that is done, and two moments of the host's clock between which it was reached.
 * The device's interval between two readings then has bounds that hold at any speed.
 *
 * @param marker the marker
 * @param notBefore the host's time before it was recorded
 * @param notAfter the host's time after it was known to be done
 */
public record Reading(TimedMarker marker, long notBefore, long notAfter) implements AutoCloseable {
  /** Allows for a coarse clock. */
  private static final long RESOLUTION_NANOS = 1_000_000;

  /** Two clocks may drift apart by one part in this many. */
  private static final long DRIFT = 100;

  /** Records a timed marker and waits for it, unless the queue has no clock. */
  public static Optional<Reading> take(CommandQueue queue) {
    long before = System.nanoTime();
    Optional<TimedMarker> marker = queue.tryRecordTimed();
    marker.ifPresent(Marker::await);
    return marker.map(done -> new Reading(done, before, System.nanoTime()));
  }

  /** Checks {@code nanosSince}, both ways. */
  public void assertTimeSince(Reading earlier) {
    long least = notBefore - earlier.notAfter;
    long most = notAfter - earlier.notBefore;
    assertBetween(
        least, most, marker.nanosSince(earlier.marker), "The time since an earlier marker");
    assertBetween(
        -most, -least, earlier.marker.nanosSince(marker), "The time since a later marker");
  }

  /** Checks an interval of the device's clock, which {@code what} names, against the host's. */
  public static void assertBetween(long least, long most, long nanos, String what) {
    long slack = RESOLUTION_NANOS + Math.max(Math.abs(least), Math.abs(most)) / DRIFT;
    if (nanos < least - slack || nanos > most + slack) {
      fail(
          "%s is %s ns, but by the host's clock it lies between %s and %s ns."
              .formatted(what, nanos, least, most));
    }
  }

  @Override
  public void close() {
    marker.close();
  }
}
