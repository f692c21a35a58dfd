package dev.ferry.backend.opencl;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.backend.opencl.checked.Events;
import dev.ferry.backend.opencl.checked.QueueCalls;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.jocl.cl_command_queue;
import org.jocl.cl_mem;

/**
 * Touches and maps buffers without waiting behind any stream, for any thread. Each command is
 * followed to its end by its own event: a blocking write may return before it has run, or failed.
 */
final class ServiceQueue implements AutoCloseable {
  private final Context context;
  private final cl_command_queue queue;
  private final Lock lock;
  private final Events events;
  private final QueueCalls calls;

  ServiceQueue(Context context) {
    this.context = context;
    queue = context.createQueue(0);
    lock = context.turns().newLock();
    events = new Events(context.turns());
    calls = new QueueCalls(queue, context.turns(), this::finish);
  }

  /**
   * Makes a lazy driver find room for a buffer.
   *
   * @throws DeviceOutOfMemoryException if there is none
   */
  void commit(cl_mem buffer, long byteSize) {
    run(() -> calls.touch(buffer.getNativePointer(), byteSize - 1));
  }

  /**
   * Maps a whole buffer.
   *
   * @throws DeviceOutOfMemoryException if there is no room
   */
  MemorySegment map(cl_mem buffer, long byteSize) {
    return call(() -> calls.map(buffer.getNativePointer(), byteSize));
  }

  /** Unmaps a buffer whose contents are no longer wanted. */
  void unmap(cl_mem buffer, MemorySegment host) {
    try {
      run(() -> calls.unmap(buffer.getNativePointer(), host.address()));
    } catch (DeviceOutOfMemoryException _) {
      // A driver may write the bytes back to a device that is full, which is when pools are
      // trimmed. Releasing the buffer ends its mapping too.
    }
  }

  @Override
  public void close() {
    context.release(queue);
  }

  private void finish(long event) {
    try {
      try {
        calls.flush();
      } finally {
        events.awaitRoom(event);
      }
    } finally {
      events.release(event);
    }
  }

  private void run(Runnable command) {
    call(
        () -> {
          command.run();
          return this;
        });
  }

  private <T> T call(Supplier<T> command) {
    lock.lock();
    try {
      return command.get();
    } finally {
      lock.unlock();
    }
  }
}
