package dev.ferry.backend.opencl;

import dev.ferry.DeviceException;
import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.spi.TimedMarker;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jocl.CL;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/** Puts the device's time on markers, if it has one to give. Mesa 22 gives a constant. */
final class DeviceClock implements AutoCloseable {
  private static final Map<Hardware, Boolean> RUNS = new ConcurrentHashMap<>();

  /** Longer than a tick of any clock that is worth using. */
  private static final long PAUSE_NANOS = 100_000;

  private static final byte[] WORD = new byte[4];

  private final Context context;

  /** Where a marker's own time is wrong, a fill of this buffer stands for it. */
  private final @Nullable cl_mem scratch;

  private final boolean runs;

  DeviceClock(Hardware hardware, Context context) {
    this.context = context;
    scratch =
        hardware.has(Quirk.EARLY_MARKER_TIMES)
            ? context.createBuffer(CL.CL_MEM_READ_WRITE, WORD.length)
            : null;
    try {
      runs = RUNS.computeIfAbsent(hardware, _ -> probe());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  boolean runs() {
    return runs;
  }

  /** Returns a marker behind the commands of {@code queue}, whose queue has profiling on. */
  TimedMarker record(InOrderQueue queue) {
    if (scratch == null) {
      queue.calls().marker();
    } else {
      queue.calls().fill(scratch.getNativePointer(), 0, WORD.length, WORD);
    }
    return queue.timeLastCommand();
  }

  @Override
  public void close() {
    if (scratch != null) {
      context.release(scratch);
    }
  }

  private boolean probe() {
    try (InOrderQueue queue =
            new InOrderQueue(context, context.createQueue(CL.CL_QUEUE_PROFILING_ENABLE));
        TimedMarker first = record(queue)) {
      first.await();
      for (long start = System.nanoTime(); System.nanoTime() - start < PAUSE_NANOS; ) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      try (TimedMarker second = record(queue)) {
        second.await();
        return second.nanosSince(first) > 0;
      }
    } catch (DeviceException _) {
      return false;
    }
  }
}
