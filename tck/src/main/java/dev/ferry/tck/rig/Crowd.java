package dev.ferry.tck.rig;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Threads that start together. */
public enum Crowd {
  /** Threads of the operating system. */
  PLATFORM,
  /** Virtual threads. */
  VIRTUAL;

  /** What each thread does, given its number. */
  public interface Task {
    /** Does the work of thread {@code number}. */
    void run(int number) throws Exception;
  }

  /** Runs {@code count} threads to their end, and throws the first failure among them. */
  public void run(int count, Task task) {
    CountDownLatch ready = new CountDownLatch(count);
    List<Future<?>> members = new ArrayList<>();
    for (int k = 0; k < count; k++) {
      int number = k;
      members.add(
          start(
              _ -> {
                ready.countDown();
                ready.await();
                task.run(number);
              }));
    }
    // All must end before the rig closes the arrays that they use.
    List<Throwable> failures = new ArrayList<>();
    for (Future<?> member : members) {
      try {
        join(member);
      } catch (RuntimeException | AssertionError e) {
        failures.add(e);
      }
    }
    failures.stream().findFirst().ifPresent(Throwables::throwIfUnchecked);
  }

  /** Starts one thread, and does not wait for it. */
  public Future<?> start(Task task) {
    FutureTask<Boolean> member =
        new FutureTask<>(
            () -> {
              task.run(0);
              return true;
            });
    (this == VIRTUAL ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).start(member);
    return member;
  }

  /** Waits for {@code future}, and throws its failure as if it had happened here. */
  public static void join(Future<?> future) {
    try {
      Uninterruptibles.getUninterruptibly(future);
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e.getCause());
    }
  }
}
