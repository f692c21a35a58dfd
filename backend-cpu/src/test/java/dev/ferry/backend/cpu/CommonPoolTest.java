package dev.ferry.backend.cpu;

import static dev.ferry.DataType.INT32;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Event;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The common pool's threads run other tasks while they join, and may not see the class path. */
class CommonPoolTest {
  @ParameterizedTest
  @ValueSource(strings = {"download", "timed"})
  void aWaitRunsNoneOfTheCallersOtherTasks(String wait) throws Exception {
    Semaphore gate = new Semaphore(0);
    Kernel held =
        Kernel.builder("held")
            .out("y", INT32)
            .java((_, _, _) -> gate.acquireUninterruptibly())
            .build();
    AtomicBoolean waiting = new AtomicBoolean();
    AtomicBoolean ranInside = new AtomicBoolean();
    CountDownLatch otherRan = new CountDownLatch(1);
    try (Device device = Ferry.open("cpu");
        DeviceArray<Integer> y = device.allocate(INT32, 1)) {
      Stream stream = device.defaultStream();
      stream.launch(held, 1, y);
      Event done = stream.record();
      onCommonPool(
          () -> {
            Thread self = Thread.currentThread();
            CompletableFuture.runAsync(
                () -> {
                  ranInside.set(Thread.currentThread() == self && waiting.get());
                  otherRan.countDown();
                });
            Thread.ofPlatform().start(() -> openWhenParked(self, gate));
            waiting.set(true);
            if (wait.equals("timed")) {
              assertTrue(done.await(Duration.ofMinutes(1)));
            } else {
              stream.copy(y, HostArray.of(new int[1]));
            }
            waiting.set(false);
            return self;
          });
    }
    assertTrue(otherRan.await(1, MINUTES));
    assertFalse(ranInside.get());
  }

  @Test
  void aThreadWhoseContextLoaderSeesNoFerryStillFindsTheBackends() throws Exception {
    FutureTask<String> open =
        new FutureTask<>(
            () -> {
              try (Device device = Ferry.open("cpu")) {
                return device.info().backend();
              }
            });
    Thread thread = Thread.ofPlatform().unstarted(open);
    thread.setContextClassLoader(ClassLoader.getPlatformClassLoader());
    thread.start();
    assertEquals("cpu", open.get(1, MINUTES));
  }

  private static void openWhenParked(Thread waiter, Semaphore gate) {
    while (waiter.getState() == Thread.State.RUNNABLE) {
      Thread.yield();
    }
    gate.release();
  }

  private static void onCommonPool(Callable<?> work) throws Exception {
    FutureTask<?> task = new FutureTask<>(work);
    ForkJoinPool.commonPool().execute(task);
    task.get(1, MINUTES);
  }
}
