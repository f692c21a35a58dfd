package dev.ferry.runtime.host;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Shares a loop between its caller and the daemon threads of one pool. */
public final class Workers {
  private static final int THREADS = Runtime.getRuntime().availableProcessors();

  /** Several ranges a thread, so that one that starts late or runs slowly delays nobody much. */
  private static final int RANGES_A_THREAD = 16;

  /** The last range is usually about to end, and parking would cost more than it has left. */
  private static final long SPIN_NANOS = 30_000;

  /** One launch mostly follows another, and a thread that parks between them misses much of it. */
  private static final long LINGER_NANOS = 100_000;

  private static final ThreadPoolExecutor POOL = newPool(Math.max(1, THREADS - 1));

  private Workers() {}

  /** A part of a loop. */
  @FunctionalInterface
  public interface Range {
    /** Runs the iterations {@code [from, to)}. */
    void run(long from, long to);
  }

  /**
   * Runs {@code task} on separate ranges that cover {@code [0, count)}, each but the last at least
   * {@code grain} long. The caller takes part, and finishes alone if the pool is busy.
   *
   * <p>It returns only when no thread runs the task any more, interrupted or not. After a range has
   * thrown, those not yet started are dropped, and the first throwable is rethrown as it is.
   */
  public static void forEachRange(long count, long grain, Range task) {
    long ranges = Math.min(count / Math.max(1, grain), (long) THREADS * RANGES_A_THREAD);
    if (ranges > 1 && THREADS > 1) {
      new Loop(count, Math.ceilDiv(count, ranges), task).share();
    } else if (count > 0) {
      task.run(0, count);
    }
  }

  private static ThreadPoolExecutor newPool(int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            5,
            TimeUnit.SECONDS,
            new Invitations(),
            Thread.ofPlatform()
                .name("ferry-worker-", 0)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .factory());
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  @SuppressWarnings("unchecked")
  private static <T extends Throwable> void rethrow(Throwable failure) throws T {
    throw (T) failure;
  }

  /** A thread that has run out of work looks for more before it parks. */
  private static final class Invitations extends LinkedBlockingQueue<Runnable> {
    private static final long serialVersionUID = 1;

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public @Nullable Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
      long start = System.nanoTime();
      while (isEmpty() && System.nanoTime() - start < LINGER_NANOS) {
        // Whoever has the next loop may need this core to get to it.
        Thread.yield();
      }
      return super.poll(timeout, unit);
    }
  }

  private static final class Loop implements Runnable {
    private final long count;
    private final long step;
    private final long ranges;
    private final Range task;
    private final Thread caller = Thread.currentThread();
    private final AtomicLong taken = new AtomicLong();
    private final AtomicLong ended = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    Loop(long count, long step, Range task) {
      this.count = count;
      this.step = step;
      this.ranges = Math.ceilDiv(count, step);
      this.task = task;
    }

    void share() {
      long invited = Math.min(THREADS, ranges) - 1;
      try {
        for (long i = 0; i < invited; i++) {
          POOL.execute(this);
        }
      } catch (OutOfMemoryError noMoreThreads) {
        invited = THREADS;
      }
      takeRanges();
      awaitRanges();
      // A blocked pool must not collect finished loops, and the arrays that they refer to.
      while (invited > 0 && POOL.remove(this)) {
        invited--;
      }
      Throwable first = failure.get();
      if (first != null) {
        Workers.<RuntimeException>rethrow(first);
      }
    }

    @Override
    public void run() {
      if (takeRanges()) {
        LockSupport.unpark(caller);
      }
    }

    /** Returns whether this thread ended the last range. */
    private boolean takeRanges() {
      boolean last = false;
      for (long range; (range = taken.getAndIncrement()) < ranges; ) {
        try {
          if (failure.get() == null) {
            long from = range * step;
            task.run(from, from + Math.min(step, count - from));
          }
        } catch (Throwable thrown) {
          failure.compareAndSet(null, thrown);
        }
        last = ended.incrementAndGet() == ranges;
      }
      return last;
    }

    private void awaitRanges() {
      boolean interrupted = false;
      long start = System.nanoTime();
      while (ended.get() < ranges) {
        if (System.nanoTime() - start < SPIN_NANOS) {
          Thread.onSpinWait();
        } else {
          LockSupport.park(this);
          interrupted |= Thread.interrupted();
        }
      }
      if (interrupted) {
        caller.interrupt();
      }
    }
  }
}
