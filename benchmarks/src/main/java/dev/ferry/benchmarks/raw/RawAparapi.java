package dev.ferry.benchmarks.raw;

import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Rig;
import java.lang.foreign.MemorySegment;

/**
 * Aparapi's explicit {@code put} and {@code get}. A {@code put} takes effect only at the next
 * launch, so each trip includes a kernel of one item. On a CPU device its buffer is the Java array
 * itself, so nothing is copied.
 */
public final class RawAparapi {
  private RawAparapi() {}

  /** Returns a contender that sends a copy of {@code data} up and back {@code trips} times. */
  public static Contender roundTrips(Rig rig, byte[] data, int trips) {
    String name = rig.device().info().name();
    OpenCLDevice device =
        OpenCLDevice.listDevices(null).stream()
            .filter(candidate -> name.contains(candidate.getName().strip()))
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("Aparapi does not find " + name));
    byte[] bytes = data.clone();
    Increment kernel = new Increment(bytes);
    rig.own(kernel::dispose);
    kernel.setExplicit(true);
    Range one = device.createRange(1);
    byte[] expected = data.clone();
    Runnable work =
        () -> {
          for (int i = 0; i < trips; i++) {
            kernel.put(bytes).execute(one).get(bytes);
          }
          expected[0] = (byte) (expected[0] + trips);
        };
    Runnable check =
        () -> {
          if (!kernel.isRunningCL()) {
            throw new IllegalStateException("Aparapi fell back from OpenCL to Java");
          }

          Rig.expect(expected, MemorySegment.ofArray(bytes));
        };
    return new Contender(trips, work, check);
  }
}
