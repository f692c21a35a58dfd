package dev.ferry.backend.opencl;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.backend.opencl.checked.Events;
import dev.ferry.backend.opencl.checked.QueueCalls;
import java.lang.foreign.MemorySegment;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jocl.cl_command_queue;
import org.jocl.cl_mem;

/**
 * Touches and maps buffers for any thread, without waiting behind a stream or another thread's
 * buffer: each call has a queue to itself. Each command is followed to its end by its own event, as
 * a blocking write may return before it has run, or failed.
 */
final class ServiceQueues implements AutoCloseable {
  private final Context context;
  private final Deque<Service> idle = new ConcurrentLinkedDeque<>();

  ServiceQueues(Context context) {
    this.context = context;
    idle.push(new Service(context));
  }

  /**
   * Makes a lazy driver find room for a buffer.
   *
   * @throws DeviceOutOfMemoryException if there is none
   */
  void commit(cl_mem buffer, long byteSize) {
    run(calls -> calls.touch(buffer.getNativePointer(), byteSize - 1));
  }

  /**
   * Maps a whole buffer.
   *
   * @throws DeviceOutOfMemoryException if there is no room
   */
  MemorySegment map(cl_mem buffer, long byteSize) {
    return call(calls -> calls.map(buffer.getNativePointer(), byteSize));
  }

  /** Unmaps a buffer whose contents are no longer wanted. */
  void unmap(cl_mem buffer, MemorySegment host) {
    try {
      run(calls -> calls.unmap(buffer.getNativePointer(), host.address()));
    } catch (DeviceOutOfMemoryException _) {
      // A driver may write the bytes back to a device that is full, which is when pools are
      // trimmed. Releasing the buffer ends its mapping too.
    }
  }

  @Override
  public void close() {
    Service service = idle.poll();
    if (service != null) {
      try {
        context.release(service.queue);
      } finally {
        close();
      }
    }
  }

  private void run(Consumer<QueueCalls> command) {
    call(
        calls -> {
          command.accept(calls);
          return this;
        });
  }

  private <T> T call(Function<QueueCalls, T> command) {
    Service service = Objects.requireNonNullElseGet(idle.poll(), () -> new Service(context));
    try {
      return command.apply(service.calls);
    } finally {
      idle.push(service);
    }
  }

  /** A queue whose calls return when their command has ended. */
  private static final class Service {
    final cl_command_queue queue;
    final QueueCalls calls;
    private final Events events;

    Service(Context context) {
      queue = context.createQueue(0);
      events = new Events(context.turns());
      calls = new QueueCalls(queue, context.turns(), this::finish);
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
  }
}
