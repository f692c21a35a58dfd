package dev.ferry.tck.rules;

import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Rig.KIB;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.spi.Marker;
import dev.ferry.spi.TimedMarker;
import dev.ferry.tck.bare.Bare;
import dev.ferry.tck.bare.BareQueue;
import dev.ferry.tck.bare.Block;
import dev.ferry.tck.bare.Caller;
import dev.ferry.tck.rig.Crowd;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import dev.ferry.tck.rig.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Markers on the driver alone: when they are done, and who may ask. */
final class BareMarkerRules {
  /** A queue of bounded depth makes its caller wait instead, so more work would not help. */
  private static final int MOST_PIECES = 48;

  /** Queues a late download of new bytes, and returns where they should arrive. */
  private static Span<Block> lateDownload(Bare bare, BareQueue queue, Duration delay) {
    Block source = bare.noise(DEVICE, 64);
    Block target = bare.noise(PINNED, 64);
    queue.slow(delay);
    queue.copy(source.all(), target.all());
    return target.all();
  }

  @Rule("ORDER-5")
  void pollingAloneFinishesTheWork(Rig rig) throws InterruptedException {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    rig.eventually("isDone() of an empty queue's marker to give true", queue.record()::isDone);
    BareQueue other = bare.queue();
    Block source = bare.noise(DEVICE, 64);
    Block target = bare.noise(PINNED, 128);
    queue.copy(source.all(), target.range(0, 64));
    other.waitFor(queue.record());
    other.copy(source.all(), target.range(64, 64));
    rig.eventually("isDone() to give true", other.record()::isDone);
    bare.assertArrived(target.all());
  }

  @Rule("ORDER-5")
  void everyMarkerBehindTheSameWorkWaitsForIt(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    for (int closed = 0; closed < 2; closed++) {
      Span<Block> target = lateDownload(bare, queue, Duration.ofMillis(5));
      List<Marker> markers = List.of(queue.record(), queue.record(), queue.record());
      markers.get(1).await();
      bare.assertArrived(target);
      markers.forEach(Marker::await);
      // A driver may share one native object among them.
      bare.release(markers.get(2 * closed));
      for (int again = 0; again < 2; again++) {
        markers.get(1).await();
        assertTrue(markers.get(1).isDone(), "A marker is not done after await");
      }
    }
  }

  @Rule("ORDER-5")
  void thousandsOfMarkersKeepTheirPlaces(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Marker first = queue.record();
    first.await();
    // More than 2^12 are open at once, and there are more than 2^16 in all.
    for (int batch = 0; batch < rig.scaled(2, 16, 32); batch++) {
      List<Marker> open = new ArrayList<>();
      Span<Block> early = lateDownload(bare, queue, Duration.ofMillis(2));
      for (int k = 0; k < rig.scaled(300, 4200, 4200); k++) {
        open.add(queue.raw().record());
      }
      Span<Block> late = lateDownload(bare, queue, Duration.ofMillis(2));
      open.add(queue.raw().record());
      try {
        assertTrue(first.isDone(), "A marker that was done is no longer so");
        open.getFirst().await();
        bare.assertArrived(early);
        open.getLast().await();
        bare.assertArrived(late);
      } finally {
        queue.finish();
        open.forEach(Marker::close);
      }
    }
  }

  @Rule("ORDER-5")
  void awaitEndsAsSoonAsTheWorkThousandsOfTimes(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Block source = bare.noise(DEVICE, 4 * KIB);
    Block target = bare.noise(PINNED, 16);
    // A wake-up that is lost now and then shows only when the wait and the work's end nearly meet.
    for (int round = 0; round < rig.scaled(100, 3000, 20_000); round++) {
      queue.copy(source.range(round % 4000, 16), target.all());
      queue.finish();
      bare.assertArrived(target.all());
    }
  }

  @Rule("ORDER-5")
  void awaitOutlastsLongWork(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    BareQueue reader = bare.queue();
    Block source = bare.noise(PINNED, 64);
    Block between = bare.noise(DEVICE, 64);
    Block target = bare.noise(PINNED, 64);
    Duration wanted = Duration.ofMillis(rig.scaled(20, 1100, 5500));
    // A short round shows how far the ballast falls short, so that the long one is long enough.
    double pieces = 2;
    for (int round = 0; round < 4; round++) {
      bare.write(source, 0, bare.bytes(64));
      for (int k = 0; k < pieces; k++) {
        queue.slow(wanted.dividedBy(16));
      }
      queue.copy(source.all(), between.all());
      Marker marker = queue.record();
      boolean wasDone = marker.isDone();
      reader.waitFor(marker);
      reader.copy(between.all(), target.all());
      long start = System.nanoTime();
      reader.record().await();
      long waited = System.nanoTime() - start;
      bare.assertArrived(target.all());
      bare.finish();
      if (waited >= wanted.toNanos()) {
        return;
      } else if ((wasDone && round > 0) || pieces == MOST_PIECES) {
        break;
      }
      pieces =
          Math.min(MOST_PIECES, pieces * (wasDone ? 2 : 1.3 * wanted.toNanos() / (double) waited));
    }
    throw Skip.notApplicable(
        "Marker.await: no work kept it waiting for " + wanted.toMillis() + " ms");
  }

  @Rule("ORDER-7")
  void threadsAskOneMarkerWhileItsQueueIsUsed(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    for (int round = 0; round < 3; round++) {
      Span<Block> target = lateDownload(bare, queue, Duration.ofMillis(10));
      Marker marker = queue.record();
      Crowd.PLATFORM.run(
          6,
          number -> {
            if (number == 0) {
              for (int k = 0; k < 20; k++) {
                queue.raw().tryRecordTimed().ifPresent(BareMarkerRules::awaitAndClose);
                awaitAndClose(queue.raw().record());
              }
            } else if (number == 1) {
              bare.poll(marker);
            } else {
              marker.await();
            }
            bare.assertArrived(target);
          });
    }
  }

  private static void awaitAndClose(Marker marker) {
    try (marker) {
      marker.await();
    }
  }

  @Rule("ORDER-7")
  void markerRunsNoOtherTaskWhileItWaits(Rig rig) {
    AtomicReference<@Nullable Thread> waiter = new AtomicReference<>();
    List<Future<?>> bystanders = new ArrayList<>();
    AtomicBoolean intruded = new AtomicBoolean();
    Runnable bystander =
        () -> intruded.compareAndSet(false, waiter.get() == Thread.currentThread());
    BareQueue queue = Bare.on(rig).queue();
    Runnable round =
        () -> {
          queue.slow(2);
          IntStream.range(0, 64)
              .forEach(_ -> bystanders.add(CompletableFuture.runAsync(bystander)));
          waiter.set(Thread.currentThread());
          queue.finish();
          waiter.set(null);
        };
    for (int k = 0; k < 16; k++) {
      Crowd.join(CompletableFuture.runAsync(round));
    }
    bystanders.forEach(Crowd::join);
    assertFalse(
        intruded.get(),
        "Marker.await ran another task of the common pool. Wait on a latch, not on a future.");
  }

  @Rule("ORDER-8")
  void markerKeepsAnEarlierInterrupt(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Span<Block> target = lateDownload(bare, queue, Duration.ofMillis(10));
    Caller.INTERRUPTED_THREAD.run(queue.record()::await);
    bare.assertArrived(target);
  }

  @Rule("ORDER-8")
  void markerKeepsAnInterruptInMidWait(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Thread waiter = Thread.currentThread();
    for (int millis = 20; millis <= 320; millis *= 2) {
      Span<Block> target = lateDownload(bare, queue, Duration.ofMillis(millis));
      Marker marker = queue.record();
      AtomicBoolean isOver = new AtomicBoolean();
      AtomicBoolean cameInTime = new AtomicBoolean();
      Future<?> interrupter =
          Crowd.PLATFORM.start(
              _ -> {
                rig.eventually(
                    "the wait to start", () -> isOver.get() || isInside(waiter, "await"));
                cameInTime.set(!isOver.get());
                waiter.interrupt();
              });
      try {
        marker.await();
        bare.assertArrived(target);
      } finally {
        isOver.set(true);
        Crowd.join(interrupter);
      }
      assertTrue(Thread.interrupted(), "The driver lost the interrupt");
      if (cameInTime.get()) {
        return;
      }
    }
    throw Skip.notApplicable("Marker.await: no wait was long enough to be interrupted");
  }

  private static boolean isInside(Thread thread, String method) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(
            frame ->
                frame.getMethodName().equals(method)
                    && frame.getClassName().endsWith("ProbeMarker"));
  }

  @Rule("LIFE-4")
  void markerOutlivesItsQueue(Rig rig) {
    Bare bare = Bare.on(rig);
    Marker plain;
    Optional<TimedMarker> start;
    try (BareQueue brief = bare.queue()) {
      lateDownload(bare, brief, Duration.ofMillis(1));
      plain = brief.record();
      start = brief.tryRecordTimed();
    }
    BareQueue later = bare.queue();
    Span<Block> target = lateDownload(bare, later, Duration.ofMillis(1));
    bare.release(plain);
    if (start.isPresent()) {
      TimedMarker end = later.tryRecordTimed().orElseThrow();
      end.await();
      assertTrue(end.nanosSince(start.get()) >= 0, "Time ran backwards");
    }
    bare.assertMatchesShadow(target);
  }
}
