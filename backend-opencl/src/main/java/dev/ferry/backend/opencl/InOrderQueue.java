package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.backend.opencl.checked.QueueCalls;
import dev.ferry.backend.opencl.checked.Turns;
import org.jocl.cl_command_queue;

/** Owns a native queue, and sees to its order: markers, waits and flushes. One caller at a time. */
final class InOrderQueue implements AutoCloseable {
  /** Drivers may sit on commands until a flush, which is too dear to follow each small one. */
  private static final long FLUSH_BYTES = 256 << 10;

  private static final long BYTES_PER_COMMAND = FLUSH_BYTES / 64;

  private final Turns turns;
  private final cl_command_queue queue;
  private final CommandLog log;
  private final QueueCalls calls;
  private long unflushedBytes;

  /** The position that the log must reach for a command to have taken every wait. */
  private long waitsEnd;

  InOrderQueue(Context context, cl_command_queue queue) {
    turns = context.turns();
    this.queue = queue;
    log = new CommandLog(turns, () -> context.release(queue));
    calls = new QueueCalls(queue, turns, this::issued);
  }

  cl_command_queue handle() {
    return queue;
  }

  QueueCalls calls() {
    return calls;
  }

  /** Notes the size of the work just queued, and starts it if it is worth starting. */
  void queued(long byteSize) {
    unflushedBytes += byteSize;
    if (unflushedBytes >= FLUSH_BYTES) {
      flush();
    }
  }

  /** Returns whether a command would have nothing to wait for. */
  boolean isIdle() {
    return log.end() >= waitsEnd && log.isDone(log.end());
  }

  /** Mesa hangs on a wait for an unflushed event, and never completes one that is polled. */
  OpenClMarker record() {
    issueWaits();
    flush();
    return new OpenClMarker(log);
  }

  /** Returns a marker with the time of the command that has just been queued. */
  OpenClTimedMarker timeLastCommand() {
    flush();
    return new OpenClTimedMarker(log);
  }

  /** The wait rides on the next command, which saves queuing a barrier. */
  void waitFor(OpenClMarker marker) {
    if (marker.needsWait()) {
      log.dependOn(marker);
      waitsEnd = log.end() + 1;
      long event = marker.retainEvent();
      if (event != 0) {
        calls.after(event, marker.log());
      }
    }
  }

  /** Runs code that may queue commands of its own, whose events the log does not get. */
  void lend(Runnable action) {
    issueWaits();
    try (var _ = turns.take()) {
      action.run();
    }
    calls.marker();
    flush();
  }

  /** Waits by events, because Mesa's {@code clFinish} returns early after a flush. */
  @Override
  public void close() {
    try {
      flush();
    } finally {
      try {
        log.close();
      } finally {
        calls.dropWaits();
      }
    }
  }

  private void issued(long event) {
    log.add(event);
    unflushedBytes += BYTES_PER_COMMAND;
  }

  private void issueWaits() {
    if (log.end() < waitsEnd) {
      calls.marker();
    }
  }

  private void flush() {
    if (unflushedBytes > 0) {
      unflushedBytes = 0;
      calls.flush();
    }
  }
}
