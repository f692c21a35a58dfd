package dev.ferry.backend.cpu;

import static com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.ferry.DeviceException;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.TimedMarker;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CpuQueueTest {
  private final CpuDriver driver = new CpuDriver(Ledger.HOST);
  private final CommandQueue queue = newQueue();
  private final CountDownLatch gate = new CountDownLatch(1);

  private CommandQueue newQueue() {
    return driver.newQueue("test", Priority.NORMAL);
  }

  private void block() {
    queue.run(() -> awaitUninterruptibly(gate));
  }

  @Test
  void aSmallCopyWaitsItsTurn() {
    try (Memory memory = driver.allocate(2)) {
      var bytes = memory.segment().orElseThrow().fill((byte) 0);
      block();
      queue.run(() -> bytes.set(JAVA_BYTE, 0, (byte) 7));
      queue.copy(memory, 0, memory, 1, 1);
      Marker marker = queue.record();
      assertFalse(marker.isDone());
      gate.countDown();
      marker.await();
      assertEquals(7, bytes.get(JAVA_BYTE, 1));
    }
  }

  @Test
  void aChainThroughQueuesKeepsItsOrderAtAnyPace() {
    List<CommandQueue> queues = List.of(queue, newQueue(), newQueue());
    Random random = new Random(1);
    int[] next = {0};
    CommandQueue current = queue;
    for (int i = 0; i < 20_000; i++) {
      if (random.nextInt(20) == 0) {
        Marker marker = current.record();
        current = queues.get(random.nextInt(3));
        current.waitFor(marker);
      }
      long pause = System.nanoTime() + (random.nextInt(4) == 0 ? random.nextInt(40_000) : 0);
      while (System.nanoTime() < pause) {
        Thread.onSpinWait();
      }
      int turn = i;
      current.run(() -> assertEquals(turn, next[0]++));
    }
    current.record().await();
    assertEquals(20_000, next[0]);
  }

  @Test
  void aFailureSkipsLaterWorkAndReachesEveryMarker() {
    Error cause = new StackOverflowError("from a task");
    AtomicBoolean ran = new AtomicBoolean();
    CommandQueue other = newQueue();
    block();
    Marker before = queue.record();
    queue.run(
        () -> {
          throw cause;
        });
    queue.run(() -> ran.set(true));
    Marker after = queue.record();
    other.waitFor(after);
    other.run(() -> ran.set(true));
    gate.countDown();
    assertSame(cause, assertThrows(DeviceException.class, other.record()::await).getCause());
    assertThrows(DeviceException.class, after::isDone);
    assertTrue(before.isDone());
    queue.close();
    other.close();
    assertFalse(ran.get());
  }

  @Test
  void waitingKeepsTheInterruptFlagAndTimeRunsForwards() {
    TimedMarker start = queue.tryRecordTimed().orElseThrow();
    Thread caller = Thread.currentThread();
    queue.run(
        () -> {
          while (caller.getState() == Thread.State.RUNNABLE) {
            Thread.yield();
          }
        });
    TimedMarker end = queue.tryRecordTimed().orElseThrow();
    caller.interrupt();
    end.await();
    assertTrue(Thread.interrupted());
    assertTrue(end.nanosSince(start) > 0);
  }

  @Test
  void aQueuedCopyTakesLittleHeap() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (Memory memory = driver.allocate(2048)) {
      block();
      queue.copy(memory, 0, memory, 1024, 1024);
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 10_000; i++) {
        queue.copy(memory, 0, memory, 1024, 1024);
      }
      long each = (threads.getCurrentThreadAllocatedBytes() - before) / 10_000;
      gate.countDown();
      queue.close();
      assertTrue(each <= 64, each + " bytes a copy");
    }
  }

  @Test
  void threadsAreDaemonsThatEndWhenIdle() throws InterruptedException {
    List<Thread> used = new ArrayList<>();
    queue.run(() -> used.add(Thread.currentThread()));
    queue.record().await();
    assertTrue(used.getFirst().isDaemon());
    used.getFirst().join();
  }
}
