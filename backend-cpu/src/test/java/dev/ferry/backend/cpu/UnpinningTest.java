package dev.ferry.backend.cpu;

import static dev.ferry.DataType.INT32;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Kernel;
import java.lang.foreign.Arena;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Whoever closes a pinned array of their own memory may free that memory next (PIN-1). */
class UnpinningTest {
  private final Semaphore gate = new Semaphore(0);
  private final Device device = Ferry.open("cpu");
  private final DeviceArray<Integer> source = device.allocate(INT32, 1);
  private final HostPinnedArray<Integer> pinned =
      device.pin(HostArray.of(INT32, Arena.ofAuto().allocate(JAVA_INT)));

  @BeforeEach
  void queueACopyBehindRunningWork() {
    Semaphore started = new Semaphore(0);
    Kernel held =
        Kernel.builder("held")
            .out("x", INT32)
            .java(
                (_, _, _) -> {
                  started.release();
                  gate.acquireUninterruptibly();
                })
            .build();
    device.downloadStream().launch(held, 1, source);
    device.downloadStream().copy(source, pinned);
    started.acquireUninterruptibly();
  }

  @AfterEach
  void close() {
    gate.release();
    source.close();
    device.close();
  }

  /** Starts {@code call}, and returns whether it comes to wait before it returns. */
  private static boolean waits(Runnable call) {
    Thread thread = Thread.ofPlatform().start(call);
    Thread.State state;
    do {
      Thread.yield();
      state = thread.getState();
    } while (state == Thread.State.RUNNABLE);
    return state != Thread.State.TERMINATED;
  }

  @Test
  void closeWaitsAfterAKernelOnAnotherStreamHasThrown() {
    try (DeviceArray<Integer> zero = device.allocate(INT32, 1)) {
      assertThrows(
          DeviceException.class, () -> device.computeStream().sum(1, i -> 1 / zero.get(i)));
    }
    assertTrue(waits(pinned::close));
  }

  @Test
  void closeWaitsWhileAnotherThreadIsClosingIt() {
    assertTrue(waits(pinned::close));
    assertTrue(waits(pinned::close));
  }
}
