package dev.ferry.backend.cuda;

import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;

import dev.ferry.spi.Marker;
import dev.ferry.spi.TimedMarker;
import java.util.concurrent.locks.LockSupport;
import jcuda.driver.CUevent;
import jcuda.driver.JCudaDriver;

/** A recorded event. */
sealed class CudaMarker implements Marker {
  /** A nap ends about 0.1 ms late, which must be a small part of the wait. */
  private static final long SPIN_NANOS = 10_000_000;

  private static final long LONGEST_NAP_NANOS = 1_000_000;
  private static final int WAIT_PER_NAP = 128;

  final Context context;
  final CUevent event;
  final long handle;
  private final EventPool pool;

  CudaMarker(EventPool pool, long stream) {
    this.pool = pool;
    context = pool.context();
    event = pool.take();
    handle = Handles.raw(event);
    try {
      context.queue("cuEventRecord", () -> Downcalls.cuEventRecord(handle, stream));
      if (Platform.WINDOWS) {
        // Windows holds commands back in batches until something asks about them.
        query();
      }
    } catch (RuntimeException e) {
      pool.give(event);
      throw e;
    }
  }

  @Override
  public final boolean isDone() {
    return query();
  }

  private boolean query() {
    int status = context.status(() -> Downcalls.cuEventQuery(handle));
    if (status == CUDA_ERROR_NOT_READY) {
      return false;
    }
    Status.check("cuEventQuery", status);
    if (context.expectsOutput()) {
      // Only a synchronize call writes out what kernels printed. This one has nothing to wait for.
      context.call("cuEventSynchronize", () -> JCudaDriver.cuEventSynchronize(event));
    }
    return true;
  }

  /**
   * Spins through a short wait, then naps for a small part of the time so far. The driver's own
   * wait either burns a core to the end, or needs dearer events and wakes late from every wait.
   */
  @Override
  @SuppressWarnings("ThreadPriorityCheck") // yielding only lends the core; nothing rests on it
  public final void await() {
    long start = System.nanoTime();
    boolean interrupted = false;
    try {
      while (!query()) {
        long waited = System.nanoTime() - start;
        if (waited < SPIN_NANOS) {
          Thread.yield();
        } else {
          interrupted |= Thread.interrupted();
          LockSupport.parkNanos(Math.min(waited / WAIT_PER_NAP, LONGEST_NAP_NANOS));
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public final void close() {
    pool.give(event);
  }

  /** A recorded event that keeps the device's time. */
  static final class Timed extends CudaMarker implements TimedMarker {
    Timed(EventPool pool, long stream) {
      super(pool, stream);
    }

    @Override
    public long nanosSince(TimedMarker other) {
      float[] millis = new float[1];
      context.call(
          "cuEventElapsedTime",
          () -> JCudaDriver.cuEventElapsedTime(millis, ((Timed) other).event, event));
      return Math.round(millis[0] * 1e6);
    }
  }
}
