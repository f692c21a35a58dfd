package dev.ferry.runtime.host;

import static com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WorkersTest {
  private static final int THREADS = Runtime.getRuntime().availableProcessors();

  @ParameterizedTest
  @CsvSource({"0,1", "1,1", "7,0", "7,3", "1000,1", "1001,500", "9223372036854775807,1"})
  void rangesCoverTheCountOnce(long count, long grain) {
    Map<Long, Long> ranges = new ConcurrentSkipListMap<>();
    Workers.forEachRange(count, grain, (from, to) -> assertEquals(null, ranges.put(from, to)));
    long next = 0;
    for (Map.Entry<Long, Long> range : ranges.entrySet()) {
      assertEquals(next, range.getKey());
      next = range.getValue();
      assertTrue(next == count || next - range.getKey() >= grain, range::toString);
    }
    assertEquals(count, next);
  }

  @Test
  void theCallerFinishesAloneWhileThePoolIsBlocked() throws InterruptedException {
    CountDownLatch blocked = new CountDownLatch(THREADS);
    CountDownLatch release = new CountDownLatch(1);
    Workers.Range block =
        (from, to) -> {
          blocked.countDown();
          awaitUninterruptibly(release);
        };
    Thread other = Thread.ofPlatform().start(() -> Workers.forEachRange(THREADS, 1, block));
    blocked.await();
    AtomicLong done = new AtomicLong();
    Workers.forEachRange(1000, 1, (from, to) -> done.addAndGet(to - from));
    release.countDown();
    other.join();
    assertEquals(1000, done.get());
  }

  @Test
  void aFailingAndInterruptedCallerStillWaitsForTheOthers() {
    assumeTrue(THREADS > 1, "one processor has no pool");
    Thread caller = Thread.currentThread();
    CountDownLatch bothStarted = new CountDownLatch(2);
    AtomicBoolean thrown = new AtomicBoolean();
    AtomicBoolean otherEnded = new AtomicBoolean();
    Error failure = new AssertionError("from a range");
    Workers.Range task =
        (from, to) -> {
          bothStarted.countDown();
          awaitUninterruptibly(bothStarted);
          if (Thread.currentThread() == caller) {
            caller.interrupt();
            thrown.set(true);
            throw failure;
          }
          while (!thrown.get() || caller.getState() == Thread.State.RUNNABLE) {
            Thread.yield();
          }
          otherEnded.set(true);
        };
    assertSame(failure, assertThrows(Error.class, () -> Workers.forEachRange(2, 1, task)));
    assertTrue(otherEnded.get());
    assertTrue(Thread.interrupted());
  }
}
