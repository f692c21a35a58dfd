package dev.ferry.benchmarks.raw;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Sweeper;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** Aparapi with explicit transfers. On a CPU device its buffer is the Java array itself. */
public final class RawAparapi {
  private RawAparapi() {}

  /**
   * Returns a contender that sends a copy of {@code data} up and back {@code trips} times. A {@code
   * put} takes effect only at the next launch, so each trip includes a kernel of one item.
   */
  public static Contender roundTrips(Rig rig, byte[] data, int trips) {
    byte[] bytes = data.clone();
    // If the collector moves the array between an execute and a get, Aparapi misses the move, and
    // from then on writes to where the array was. Young collections leave an old array in place.
    System.gc();
    Increment kernel = new Increment(bytes);
    rig.own(kernel::dispose);
    kernel.setExplicit(true);
    Range one = device(rig).createRange(1);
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
          requireOpenCl(kernel);
          Rig.expect(expected, MemorySegment.ofArray(bytes));
        };
    return new Contender(trips, work, check);
  }

  /** Returns saxpy on {@code x} and {@code y}, which stay on the device. */
  public static Sweeper saxpy(Rig rig, float[] x, float[] y) {
    AparapiSaxpy kernel = new AparapiSaxpy(x, y);
    Range range = device(rig).createRange(x.length);
    return new Sweeper(
        launches(rig, kernel, range, a -> kernel.a = a),
        () -> {
          requireOpenCl(kernel.get(y));
          return MemorySegment.ofArray(y);
        });
  }

  /** Returns the stencil on cubes with {@code n} points a side, which stay on the device. */
  public static Sweeper stencil(Rig rig, double[] x, double[] y, int n) {
    AparapiStencil kernel = new AparapiStencil(x, y, n);
    Range rowForEachGroup = device(rig).createRange3D(n - 2, n - 2, n - 2, n - 2, 1, 1);
    return new Sweeper(
        launches(rig, kernel, rowForEachGroup, a -> kernel.a = a),
        () -> {
          requireOpenCl(kernel.get(y));
          return MemorySegment.ofArray(y);
        });
  }

  private static Consumer<float[]> launches(
      Rig rig, Kernel kernel, Range range, Consumer<Float> setWeight) {
    rig.own(kernel::dispose);
    kernel.setExplicit(true);
    return weights -> {
      for (float a : weights) {
        setWeight.accept(a);
        kernel.execute(range);
      }
    };
  }

  private static OpenCLDevice device(Rig rig) {
    String name = rig.device().info().name();
    return OpenCLDevice.listDevices(null).stream()
        .filter(candidate -> name.contains(candidate.getName().strip()))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("Aparapi does not find " + name));
  }

  private static void requireOpenCl(Kernel kernel) {
    if (!kernel.isRunningCL()) {
      throw new IllegalStateException("Aparapi fell back from OpenCL to Java");
    }
  }
}
