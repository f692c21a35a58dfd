package dev.ferry.backend.cpu;

import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A queue's use of a borrowed thread. A limited number of queues run at once, and the rest wait in
 * line. The limit rises whenever the line stands still, so work that never ends holds up no other.
 */
final class QueueThread implements Runnable {
  private static final int USUAL_LIMIT = Math.max(16, Runtime.getRuntime().availableProcessors());
  private static final long PATIENCE_NANOS = 50_000_000;

  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          Thread.ofPlatform()
              .name("ferry-cpu-", 0)
              .daemon()
              .inheritInheritableThreadLocals(false)
              .factory());

  // Its monitor guards the four fields after it.
  private static final ArrayDeque<QueueThread> LINE = new ArrayDeque<>();
  private static int running;
  private static int limit = USUAL_LIMIT;
  private static long served;
  private static boolean supervised;

  private final Runnable work;

  /** Will run {@code work}, which does not throw, once for each {@link #start}. */
  QueueThread(Runnable work) {
    this.work = work;
  }

  /**
   * Has the work run soon, or throws {@code OutOfMemoryError} if the system has no more threads.
   */
  void start() {
    synchronized (LINE) {
      if (running >= limit || !LINE.isEmpty()) {
        if (!supervised) {
          THREADS.execute(QueueThread::supervise);
          supervised = true;
        }
        LINE.add(this);
        return;
      }
      running++;
    }
    try {
      THREADS.execute(this);
    } catch (OutOfMemoryError noMoreThreads) {
      synchronized (LINE) {
        running--;
      }
      throw noMoreThreads;
    }
  }

  @Override
  public void run() {
    QueueThread next = this;
    while (next != null) {
      next.work.run();
      // One kernel's interrupt must not reach another stream's.
      var _ = Thread.interrupted();
      synchronized (LINE) {
        next = LINE.poll();
        if (next != null) {
          served++;
        } else if (--running < USUAL_LIMIT) {
          limit = USUAL_LIMIT;
        }
      }
    }
  }

  private static void supervise() {
    long seen = -1;
    while (true) {
      synchronized (LINE) {
        if (LINE.isEmpty()) {
          supervised = false;
          return;
        } else if (served == seen) {
          limit = running + running / 4 + 1;
          startFromLine();
        }
        seen = served;
      }
      LockSupport.parkNanos(PATIENCE_NANOS);
    }
  }

  private static void startFromLine() {
    try {
      while (running < limit && !LINE.isEmpty()) {
        THREADS.execute(LINE.getFirst());
        LINE.removeFirst();
        running++;
      }
    } catch (OutOfMemoryError noMoreThreads) {
      limit = running;
    }
  }
}
