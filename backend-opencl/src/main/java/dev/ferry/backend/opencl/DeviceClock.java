package dev.ferry.backend.opencl;

import dev.ferry.DeviceException;
import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.spi.TimedMarker;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jocl.CL;

/** Finds out whether a device puts real times on its markers. Mesa 22 gives a constant. */
final class DeviceClock {
  private static final Map<Hardware, Boolean> RUNS = new ConcurrentHashMap<>();

  /** Longer than a tick of any clock that is worth using. */
  private static final long PAUSE_NANOS = 100_000;

  private DeviceClock() {}

  static boolean runs(Hardware hardware, Context context) {
    return RUNS.computeIfAbsent(hardware, _ -> probe(context));
  }

  private static boolean probe(Context context) {
    try (Lane lane = new Lane(context, context.createQueue(CL.CL_QUEUE_PROFILING_ENABLE));
        TimedMarker first = lane.recordTimed()) {
      first.await();
      for (long start = System.nanoTime(); System.nanoTime() - start < PAUSE_NANOS; ) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      try (TimedMarker second = lane.recordTimed()) {
        second.await();
        return second.nanosSince(first) > 0;
      }
    } catch (DeviceException _) {
      return false;
    }
  }
}
