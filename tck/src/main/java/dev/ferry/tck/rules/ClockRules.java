package dev.ferry.tck.rules;

import static dev.ferry.tck.rig.Kind.DEVICE;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ferry.Event;
import dev.ferry.Priority;
import dev.ferry.Stream;
import dev.ferry.spi.TimedMarker;
import dev.ferry.tck.bare.Bare;
import dev.ferry.tck.bare.BareQueue;
import dev.ferry.tck.bare.Block;
import dev.ferry.tck.rig.Epoch;
import dev.ferry.tck.rig.Reading;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The device's clock, held between two readings of the host's, which is right at any speed. */
final class ClockRules {
  private static final Duration PAUSE = Duration.ofMillis(25);

  /** More nanoseconds than 32 bits hold. */
  private static final Duration LONG_INTERVAL = Duration.ofMillis(4400);

  @Rule("ORDER-5")
  void timeBetweenEventsIsTheHostsTime(Rig rig) {
    Stream first = rig.stream();
    for (Stream second : List.of(first, rig.device().uploadStream())) {
      long beforeStart = System.nanoTime();
      Event start = first.record();
      start.await();
      long afterStart = System.nanoTime();
      Uninterruptibles.sleepUninterruptibly(PAUSE);
      long beforeEnd = System.nanoTime();
      Event end = second.record();
      end.await();
      long afterEnd = System.nanoTime();
      Reading.assertBetween(
          beforeEnd - afterStart,
          afterEnd - beforeStart,
          end.elapsedSince(start).toNanos(),
          "The time between two events");
    }
  }

  @Rule("ORDER-5")
  void everyQueueReadsOneClock(Rig rig) {
    Bare bare = Bare.on(rig);
    List<Reading> readings = new ArrayList<>();
    Block block = bare.noise(DEVICE, 32);
    for (Priority priority : Priority.values()) {
      // The queue is new, and its last command ends long before its second marker.
      BareQueue queue = bare.queue("timed", priority);
      queue.copy(block.range(0, 16), block.range(16, 16));
      readings.add(take(rig, queue));
      Uninterruptibles.sleepUninterruptibly(PAUSE);
      readings.add(take(rig, queue));
    }
    for (int later = 0; later < readings.size(); later++) {
      readings.subList(0, later + 1).forEach(readings.get(later)::assertTimeSince);
    }
  }

  @Rule("ORDER-5")
  void markerIsTimedWhenItIsReachedNotWhenItIsAsked(Rig rig) {
    BareQueue queue = Bare.on(rig).queue();
    Reading start = take(rig, queue);
    queue.slow(2);
    long before = System.nanoTime();
    TimedMarker marker = queue.tryRecordTimed().orElseThrow();
    queue.finish();
    long after = System.nanoTime();
    Uninterruptibles.sleepUninterruptibly(PAUSE);
    // These would take its place in a ring of clock slots.
    for (int k = 0; k < rig.scaled(70, 4200, 17_000); k++) {
      queue.tryRecordTimed();
    }
    queue.finish();
    marker.await();
    new Reading(marker, before, after).assertTimeSince(start);
  }

  @Rule("ORDER-5")
  void markerIsTimedWhenItIsReachedNotWhenItIsRecorded(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    BareQueue waiter = bare.queue();
    for (BareQueue timed : List.of(queue, waiter)) {
      // News of a marker may travel slowly now and then, but not in step with ever longer work.
      for (int millis = 30; ; millis *= 2) {
        Reading start = take(rig, timed);
        queue.slow(Duration.ofMillis(millis));
        if (timed != queue) {
          timed.waitFor(queue.record());
        }
        TimedMarker end = timed.tryRecordTimed().orElseThrow();
        long recorded = System.nanoTime();
        long lastSeenPending = recorded;
        for (long now = recorded; !end.isDone(); now = System.nanoTime()) {
          lastSeenPending = now;
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1));
        }
        long least = (recorded + lastSeenPending) / 2 - start.notAfter();
        long nanos = end.nanosSince(start.marker());
        if (lastSeenPending == recorded && millis >= 120) {
          throw Skip.notApplicable("Marker.isDone: the driver's work ends before its calls do");
        } else if (lastSeenPending > recorded && nanos >= least) {
          break;
        }
        assertTrue(
            millis < 960,
            "A marker's time is %s ns after the start, but it was still pending after %s ns."
                .formatted(nanos, lastSeenPending - start.notAfter()));
      }
    }
  }

  @Rule("ORDER-5")
  void intervalOfSecondsKeepsAllItsBits(Rig rig) {
    Epoch epoch = rig.epoch().orElseThrow(Steps::noClock);
    Duration missing = LONG_INTERVAL.minus(epoch.age());
    if (missing.isPositive() && rig.isReduced()) {
      throw Skip.notApplicable("Size.REDUCED: a reduced run does not wait for seconds to pass");
    }
    Uninterruptibles.sleepUninterruptibly(missing);
    epoch.assertTimedRightly();
  }

  private static Reading take(Rig rig, BareQueue queue) {
    return rig.keep(Reading.take(queue.raw()).orElseThrow(Steps::noClock));
  }
}
