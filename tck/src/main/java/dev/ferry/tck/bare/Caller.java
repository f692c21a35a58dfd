package dev.ferry.tck.bare;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.tck.rig.Crowd;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Who makes each call to a driver. */
public enum Caller {
  /** The test's own thread. */
  SAME_THREAD,
  /** A platform thread that has made no call before, and ends after it. */
  NEW_THREAD,
  /** Such a thread that is virtual. */
  NEW_VIRTUAL_THREAD,
  /** The test's own thread, with an interrupt that must outlast the call. */
  INTERRUPTED_THREAD;

  /** Makes one call, and returns its result. */
  public <R> R get(Supplier<R> call) {
    return switch (this) {
      case SAME_THREAD -> call.get();
      case NEW_THREAD -> on(Crowd.PLATFORM, call);
      case NEW_VIRTUAL_THREAD -> on(Crowd.VIRTUAL, call);
      case INTERRUPTED_THREAD -> interrupted(call);
    };
  }

  /** Makes one call. */
  public void run(Runnable call) {
    get(
        () -> {
          call.run();
          return true;
        });
  }

  private static <R> R on(Crowd crowd, Supplier<R> call) {
    List<R> result = new ArrayList<>();
    Crowd.join(crowd.start(_ -> result.add(call.get())));
    return result.getFirst();
  }

  private static <R> R interrupted(Supplier<R> call) {
    boolean isNested = Thread.currentThread().isInterrupted();
    Thread.currentThread().interrupt();
    try {
      R result = call.get();
      assertTrue(Thread.currentThread().isInterrupted(), "The driver lost the interrupt");
      return result;
    } finally {
      if (!isNested) {
        var _ = Thread.interrupted();
      }
    }
  }
}
