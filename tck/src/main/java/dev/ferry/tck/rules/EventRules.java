package dev.ferry.tck.rules;

import static dev.ferry.DataType.INT32;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rules.Steps.hold;
import static dev.ferry.tck.rules.Steps.slowDownload;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Suppliers;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Event;
import dev.ferry.HostArray;
import dev.ferry.Profile;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Crowd;
import dev.ferry.tck.rig.Pace;
import dev.ferry.tck.rig.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Events, and the other ways to wait. */
final class EventRules {
  /** Each way to learn that a stream's work is done. */
  enum Wait {
    AWAIT,
    TIMED_AWAIT,
    POLL,
    FUTURE,
    SYNCHRONIZE,
    OTHER_STREAM
  }

  @Rule("ORDER-5")
  void eventIsDoneOnlyAfterTheWork(Rig rig, Wait wait) throws InterruptedException {
    for (Pace pace : Pace.values()) {
      Supplier<Stream> slow = Suppliers.memoize(() -> pace.slowStream(rig, "slow" + pace));
      Runnable assertArrived = slowDownload(rig, slow);
      Event event = slow.get().record();
      switch (wait) {
        case AWAIT -> event.await();
        case TIMED_AWAIT -> assertTrue(event.await(Duration.ofDays(1)));
        case POLL -> rig.eventually("isDone() to give true", event::isDone);
        case FUTURE -> event.toFuture().join();
        case SYNCHRONIZE -> slow.get().synchronize();
        case OTHER_STREAM -> {
          rig.stream().waitFor(event);
          rig.stream().record().await();
        }
      }
      assertArrived.run();
      assertTrue(event.isDone(), "The event is not done after its work");
    }
  }

  @Rule("ORDER-5")
  void waitForHoldsTheStreamButNotTheCaller(Rig rig) throws InterruptedException {
    Device device = rig.device();
    Stream held = device.uploadStream();
    Event before = held.record();
    before.await();
    Runnable assertArrived = slowDownload(rig, () -> hold(rig, held));
    Event event = held.record();
    held.waitFor(event);
    device.computeStream().waitFor(event);
    Event after = device.computeStream().record();
    assertTrue(before.isDone(), "An event waits for work called after it");
    assertFalse(event.isDone(), "An event is done before its work has started");
    assertFalse(after.await(Duration.ofMillis(2)), "A stream went past waitFor");
    rig.probe().release();
    after.await();
    assertArrived.run();
  }

  @Rule("ORDER-5")
  void waitForAnotherDevicesEventBlocks(Rig rig) {
    Rig other = rig.another(Rig.options());
    other.probe().delay(other.device().uploadStream());
    Runnable assertArrived = slowDownload(other, other.device()::uploadStream);
    Event event = other.device().uploadStream().record();
    rig.stream().waitFor(event);
    assertArrived.run();
    refuses(IllegalArgumentException.class, () -> rig.stream().record().elapsedSince(event));
  }

  @Rule("ORDER-5")
  void laterEventIsNotEarlierOnTheClock(Rig rig) {
    Stream stream = rig.keep(rig.device().newStream("timed"));
    Event start = stream.record();
    stream.waitFor(Pace.BUSY.slowStream(rig, "busy").record());
    stream.fill(rig.allocate(INT32, 1000), 1);
    Event end = stream.record();
    stream.close();
    Duration elapsed = end.elapsedSince(start);
    assertFalse(elapsed.isNegative(), () -> "Time ran backwards: " + elapsed);
    assertFalse(start.elapsedSince(end).isPositive(), "Time ran backwards");
    rig.close();
    assertTrue(end.isDone(), "An event did not outlive its device");
  }

  @Rule("ORDER-5")
  void timingEveryOperationChangesNoResult(Rig rig) {
    Profile profile = rig.keep(rig.device().startProfile());
    Runnable assertArrived = slowDownload(rig, rig.device()::downloadStream);
    List<Profile.Entry> entries = profile.entries();
    assertArrived.run();
    assertFalse(entries.isEmpty(), "The profile is empty");
    entries.forEach(entry -> assertFalse(entry.time().isNegative(), "Time ran backwards"));
    rig.assertMatchesShadow();
  }

  @Rule("ORDER-6")
  void synchronizeCoversEveryStream(Rig rig, Pace pace) {
    Device device = rig.device();
    List<Runnable> checks = new ArrayList<>();
    Supplier<Stream> closed = Suppliers.memoize(() -> pace.slowStream(rig, "closed"));
    checks.add(slowDownload(rig, device::uploadStream));
    checks.add(slowDownload(rig, device::downloadStream));
    checks.add(slowDownload(rig, device::computeStream));
    checks.add(slowDownload(rig, () -> pace.slowStream(rig, "open")));
    checks.add(slowDownload(rig, closed));
    closed.get().close();
    checks.add(slowDownload(rig, device::defaultStream));
    device.synchronize();
    checks.forEach(Runnable::run);
  }

  @Rule("ORDER-8")
  void waitsFinishAndKeepTheInterrupt(Rig rig, Crowd crowd) {
    for (Pace pace : Pace.values()) {
      for (Consumer<Stream> wait :
          List.<Consumer<Stream>>of(
              stream -> stream.record().await(),
              Stream::synchronize,
              stream -> stream.device().synchronize())) {
        Supplier<Stream> slow = Suppliers.memoize(() -> pace.slowStream(rig, "slow" + pace));
        Runnable assertArrived = slowDownload(rig, slow);
        crowd.run(
            1,
            _ -> {
              Thread.currentThread().interrupt();
              wait.accept(slow.get());
              assertTrue(Thread.interrupted(), "The wait lost the interrupt");
              assertArrived.run();
            });
      }
    }
  }

  @Rule("ORDER-8")
  void timedWaitIsInterruptible(Rig rig) throws InterruptedException {
    Runnable assertArrived = slowDownload(rig, () -> hold(rig, rig.stream()));
    Event event = rig.stream().record();
    CompletableFuture<Thread> waiter = new CompletableFuture<>();
    Future<?> wait =
        Crowd.PLATFORM.start(
            _ -> {
              waiter.complete(Thread.currentThread());
              assertThrows(InterruptedException.class, () -> event.await(Duration.ofDays(1)));
            });
    rig.eventually(
        "the wait to start",
        () -> wait.isDone() || waiter.join().getState() == Thread.State.TIMED_WAITING);
    waiter.join().interrupt();
    Crowd.join(wait);
    rig.probe().release();
    event.await();
    assertArrived.run();
  }

  @Rule("ORDER-8")
  void callbacksMayCallFerryAndNobodyWaitsForThem(Rig rig) throws InterruptedException {
    Device device = rig.device();
    DeviceArray<Integer> array = rig.allocate(INT32, 2);
    Runnable assertArrived = slowDownload(rig, () -> hold(rig, rig.stream()));
    CountDownLatch entered = new CountDownLatch(1);
    CompletableFuture<Boolean> mayLeave = new CompletableFuture<>();
    int[] values = new int[2];
    Future<?> callback =
        rig.stream()
            .record()
            .toFuture()
            .thenRun(
                () -> {
                  try {
                    assertArrived.run();
                    rig.stream().fill(array, 4);
                    rig.stream().copy(array, HostArray.of(values));
                    rig.stream().record().toFuture().join();
                  } finally {
                    entered.countDown();
                  }
                  mayLeave.join();
                });
    rig.probe().release();
    entered.await();
    rig.close();
    mayLeave.complete(true);
    Crowd.join(callback);
    assertArrayEquals(new int[] {4, 4}, values);
    refuses(IllegalStateException.class, device::synchronize);
  }
}
