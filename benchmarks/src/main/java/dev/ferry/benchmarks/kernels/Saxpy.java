package dev.ferry.benchmarks.kernels;

import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Sweeper;
import dev.ferry.benchmarks.raw.RawAparapi;
import dev.ferry.benchmarks.raw.RawC;
import dev.ferry.benchmarks.raw.RawThreads;
import java.lang.foreign.MemorySegment;

/** {@code y = a * x + y} on floats. */
public final class Saxpy implements Workload {
  private static final int RUNS = 64;

  private final Rig rig;
  private final int n;
  private final int sweeps;
  private final float[] source;
  private final float[] start;

  /** Makes {@code n} elements, a multiple of 1,024, for {@code sweeps} launches between waits. */
  public Saxpy(Rig rig, int n, int sweeps) {
    this.rig = rig;
    this.n = n;
    this.sweeps = sweeps;
    source = wholeNumbers(rig.noise(n));
    start = wholeNumbers(rig.noise(n));
  }

  @Override
  public Contender lambda() {
    DeviceArray<Float> x = rig.onDevice(HostArray.of(source));
    DeviceArray<Float> y = rig.onDevice(HostArray.of(start));
    Stream stream = rig.stream();
    return contender(
        rig.sweeper(a -> stream.forEach(n, i -> y.set(i, a * x.get(i) + y.get(i))), y));
  }

  @Override
  public Contender plainC() {
    return contender(new RawC("y[i] = a * x[i] + y[i];", n, 256));
  }

  @Override
  public Contender tunedC() {
    if (rig.device().info().kind() == DeviceInfo.Kind.CPU) {
      String run =
          "for (size_t e = i * %1$s; e < (i + 1) * %1$s; e++) y[e] = a * x[e] + y[e];"
              .formatted(n / RUNS);
      return contender(new RawC(run, RUNS, 1));
    }
    String eightLoadsInFlight =
        """
        size_t e = i / 256 * 1024 + i % 256;
        float y0 = a * x[e] + y[e], y1 = a * x[e + 256] + y[e + 256];
        float y2 = a * x[e + 512] + y[e + 512], y3 = a * x[e + 768] + y[e + 768];
        y[e] = y0; y[e + 256] = y1; y[e + 512] = y2; y[e + 768] = y3;
        """;
    return contender(new RawC(eightLoadsInFlight, n / 4, 256));
  }

  @Override
  public Contender aparapi() {
    return contender(RawAparapi.saxpy(rig, source.clone(), start.clone()));
  }

  @Override
  public Contender javaArrays(RawThreads threads) {
    float[] x = source.clone();
    float[] y = start.clone();
    RawThreads.Loop loop =
        (a, from, to) -> {
          for (int i = from; i < to; i++) {
            y[i] = a * x[i] + y[i];
          }
        };
    return contender(threads.sweeper(rig, n, loop, MemorySegment.ofArray(y)));
  }

  private Contender contender(RawC c) {
    return contender(c.on(rig, HostArray.of(source), HostArray.of(start)));
  }

  /** No weight is 0 and neither is their total, so a launch that is left out shows. */
  private Contender contender(Sweeper sweeper) {
    float[] weights = new float[sweeps];
    int[] total = {0};
    Runnable work =
        () -> {
          for (int i = 0; i < sweeps; i++) {
            int next = total[0] % 1000 + 1;
            weights[i] = next - total[0];
            total[0] = next;
          }
          sweeper.sweep().accept(weights);
        };
    Runnable check =
        () -> {
          float[] expected = new float[n];
          for (int i = 0; i < n; i++) {
            expected[i] = total[0] * source[i] + start[i];
          }
          Rig.expect(MemorySegment.ofArray(expected), sweeper.target().get());
        };
    return new Contender(sweeps, work, check);
  }

  private static float[] wholeNumbers(byte[] bytes) {
    float[] numbers = new float[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      numbers[i] = bytes[i];
    }
    return numbers;
  }
}
