package dev.ferry.tck.rules;

import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rules.Steps.requireJavaKernels;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.ferry.DeviceException;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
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
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Markers on the driver alone: when they are done, who may ask, and what a failure does to them.
 */
final class BareMarkerRules {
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
    queue.slow(Duration.ofMillis(rig.scaled(20, 1300, 5500)));
    queue.copy(source.all(), between.all());
    Marker marker = queue.record();
    reader.waitFor(marker);
    reader.copy(between.all(), target.all());
    reader.record().await();
    bare.assertArrived(target.all());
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

  /** How a marker behind a failed task is asked. */
  enum Question {
    AWAIT,
    POLL,
    AWAIT_TIMED,
    AWAIT_A_LATER_ONE
  }

  @Rule("ERROR-2")
  void markersReportAFailedTask(Rig parent, Question question) {
    requireJavaKernels(parent);
    for (Throwable cause :
        List.of(new ArithmeticException("the kit's"), new StackOverflowError("the kit's"))) {
      Rig rig = parent.independent();
      Bare bare = Bare.on(rig);
      CommandQueue queue = rig.keep(bare.driver().newQueue("failing", Priority.NORMAL));
      CommandQueue other = rig.keep(bare.driver().newQueue("waiting", Priority.NORMAL));
      Marker marker;
      Marker behind;
      try {
        queue.run(() -> Throwables.throwIfUnchecked(cause));
        Optional<TimedMarker> timed =
            question == Question.AWAIT_TIMED ? queue.tryRecordTimed() : Optional.empty();
        marker = rig.keep(timed.isPresent() ? timed.get() : queue.record());
        other.waitFor(marker);
        behind = rig.keep(other.record());
      } catch (RuntimeException | StackOverflowError reportedAtOnce) {
        continue;
      }
      Runnable ask = question == Question.POLL ? () -> bare.poll(marker) : marker::await;
      assertThrows(DeviceException.class, ask::run, () -> "A marker behind " + cause);
      assertThrows(DeviceException.class, ask::run, () -> "The same marker again, behind " + cause);
      if (question == Question.AWAIT_A_LATER_ONE) {
        assertThrows(
            RuntimeException.class, () -> rig.keep(queue.record()).await(), "A later marker");
      }
      try {
        behind.await();
      } catch (DeviceException passedOn) {
        // Another queue may or may not share the failure, but it must not wait for ever.
      }
    }
  }

  @Rule("ERROR-2")
  void failedDevicesQueueClosesAfterItsRunningTask(Rig parent) {
    requireJavaKernels(parent);
    Rig rig = parent.independent();
    AtomicInteger running = new AtomicInteger();
    try (CommandQueue busy = rig.probe().newQueue("busy", Priority.NORMAL);
        CommandQueue failing = rig.probe().newQueue("failing", Priority.NORMAL)) {
      busy.run(
          () -> {
            running.incrementAndGet();
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(60));
            running.decrementAndGet();
          });
      rig.keep(busy.record());
      assertThrows(
          RuntimeException.class,
          () -> {
            failing.run(() -> Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10)));
            failing.run(() -> Throwables.throwIfUnchecked(new ArithmeticException("the kit's")));
            rig.keep(failing.record()).await();
          });
    }
    assertEquals(0, running.get(), "Tasks that still run after their queue has closed");
  }
}
