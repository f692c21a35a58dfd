package dev.ferry.tck.runner;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/** Runs work that may never return. */
final class TimeLimit {
  private TimeLimit() {}

  /** The work did not end. Its stack trace is where the work's thread stands. */
  static final class Hang extends Exception {
    private static final long serialVersionUID = 1;

    private Hang(String message, StackTraceElement[] stack) {
      super(message);
      setStackTrace(stack);
    }

    Hang whileAwaiting(String what) {
      return new Hang(getMessage() + " It was waiting for " + what + ".", getStackTrace());
    }
  }

  /** Returns what {@code work} returns on a new thread, which is abandoned at {@code limit}. */
  static <R> R call(String name, Duration limit, Callable<R> work) throws ExecutionException, Hang {
    FutureTask<R> task = new FutureTask<>(work);
    Thread thread = Thread.ofPlatform().name("ferry-tck " + name).daemon().start(task);
    try {
      return requireNonNull(Uninterruptibles.getUninterruptibly(task, limit));
    } catch (TimeoutException e) {
      Hang hang =
          new Hang(
              "It hung: there was no end after " + limit.toSeconds() + " s.",
              thread.getStackTrace());
      thread.interrupt();
      throw hang;
    }
  }
}
