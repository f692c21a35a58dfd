package dev.ferry.backend.cuda;

import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import jcuda.driver.CUevent;
import jcuda.driver.JCudaDriver;

/**
 * Events of one sort, kept for reuse. A stream waits for what an event held when it was told to
 * wait, so recording the event again cannot disturb it.
 */
final class EventPool implements AutoCloseable {
  private static final int CAPACITY = 256;

  private final Context context;
  private final int flags;
  private final Queue<CUevent> idle = new ArrayBlockingQueue<>(CAPACITY);

  EventPool(Context context, int flags) {
    this.context = context;
    this.flags = flags;
  }

  Context context() {
    return context;
  }

  CUevent take() {
    CUevent reused = idle.poll();
    if (reused != null) {
      return reused;
    }
    CUevent event = new CUevent();
    context.call("cuEventCreate", () -> JCudaDriver.cuEventCreate(event, flags));
    return event;
  }

  void give(CUevent event) {
    if (!idle.offer(event)) {
      destroy(event);
    }
  }

  private void destroy(CUevent event) {
    context.release("cuEventDestroy", () -> JCudaDriver.cuEventDestroy(event));
  }

  @Override
  public void close() {
    idle.forEach(this::destroy);
  }
}
