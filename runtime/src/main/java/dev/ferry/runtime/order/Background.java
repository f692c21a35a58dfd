package dev.ferry.runtime.order;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Platform threads for native waits and calls. They are daemons, and end when idle. */
public final class Background {
  /** Runs each task at once. */
  public static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          2,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          Thread.ofPlatform()
              .daemon()
              .inheritInheritableThreadLocals(false)
              .name("ferry-background-", 0)
              .factory());

  private Background() {}

  /** Runs {@code task} on this thread, or waits for a platform thread to if this one is virtual. */
  public static void onPlatformThread(Runnable task) {
    if (Thread.currentThread().isVirtual()) {
      CompletableFuture.runAsync(task, THREADS).join();
    } else {
      task.run();
    }
  }
}
