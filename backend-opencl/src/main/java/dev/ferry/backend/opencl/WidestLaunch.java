package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.backend.opencl.checked.QueueCalls;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes a kernel's first launch its widest: one in which no item has work. PoCL loads a kernel anew
 * for each record width, and when a launch ends, counts it off the newest copy instead of its own.
 * That count can fall below zero, which aborts the process. After this launch there is one copy.
 *
 * <p>It has a queue of its own, so that no stream waits for another. One caller at a time.
 */
final class WidestLaunch implements AutoCloseable {
  /** Empty, so many take a few milliseconds. Full, they dwarf the cost of one more launch. */
  static final long GROUPS = 1 << 16;

  /** It is null once the launch is known to be done. */
  private @Nullable InOrderQueue own;

  private @Nullable OpenClMarker end;

  WidestLaunch(Context context) {
    own = new InOrderQueue(context, context.createQueue(0));
  }

  boolean isDone() {
    return own == null;
  }

  /** Holds the next command of {@code queue} until {@code launch}, made once, has run. */
  void precede(InOrderQueue queue, Consumer<QueueCalls> launch) {
    if (own == null) {
      return;
    }
    if (end == null) {
      launch.accept(own.calls());
      end = own.record();
    }
    if (end.isDone()) {
      close();
    } else {
      queue.waitFor(end);
    }
  }

  @Override
  public void close() {
    try (InOrderQueue _ = own) {
      own = null;
    }
  }
}
