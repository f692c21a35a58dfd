package dev.ferry.benchmarks.kernels;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Sweeper;
import dev.ferry.benchmarks.raw.RawAparapi;
import dev.ferry.benchmarks.raw.RawC;
import dev.ferry.benchmarks.raw.RawNumPy;
import dev.ferry.benchmarks.raw.RawThreads;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** The 7-point Laplacian of a cube of doubles, written to the interior of another. */
public final class Stencil implements Workload {
  private static final float CENTRE = 6;

  /** The rows, and the planes, that a tuned work item takes on a CPU. */
  private static final int TILE = 25;

  /** The planes that a tuned work item walks through on a GPU. */
  private static final int DEPTH = 8;

  private static final String ROW =
      """
      for (long c = (p * N + r) * N + 1, end = c + M; c < end; c++)
        y[c] = a * x[c] - (x[c - N * N] + x[c + N * N] + x[c - N] + x[c + N] + x[c - 1] + x[c + 1]);
      """;

  private final Rig rig;
  private final int n;
  private final int m;
  private final int sweeps;
  private final double[] source;
  private final double[] expected;

  /** Makes a cube with {@code n} points a side, for {@code sweeps} launches between waits. */
  public Stencil(Rig rig, int n, int sweeps) {
    this.rig = rig;
    this.n = n;
    this.m = n - 2;
    this.sweeps = sweeps;
    byte[] noise = rig.noise(n * n * n);
    source = new double[noise.length];
    Arrays.setAll(source, i -> noise[i]);
    expected = new double[noise.length];
    for (int row = 0; row < m * m; row++) {
      sweepRow(CENTRE, source, expected, n, row);
    }
  }

  /** Returns the cube that is read. */
  public HostArray<Double> source() {
    return HostArray.of(source).reshape(n, n, n);
  }

  /** Returns the bytes of the cube that is written, which starts as zeros. */
  public MemorySegment expected() {
    return MemorySegment.ofArray(expected);
  }

  @Override
  public Contender lambda() {
    DeviceArray<Double> x = rig.onDevice(HostArray.of(source)).reshape(n, n, n);
    DeviceArray<Double> y = rig.zeros(x.type(), n, n, n);
    Stream stream = rig.stream();
    return contender(rig.sweeper(a -> launch(stream, m, a, x, y), y));
  }

  private static void launch(
      Stream stream, long m, float a, DeviceArray<Double> x, DeviceArray<Double> y) {
    stream.forEach(
        m,
        m,
        m,
        (i, j, k) -> {
          double neighbours =
              x.get(i, j + 1, k + 1)
                  + x.get(i + 2, j + 1, k + 1)
                  + x.get(i + 1, j, k + 1)
                  + x.get(i + 1, j + 2, k + 1)
                  + x.get(i + 1, j + 1, k)
                  + x.get(i + 1, j + 1, k + 2);
          y.set(i + 1, j + 1, k + 1, a * x.get(i + 1, j + 1, k + 1) - neighbours);
        });
  }

  @Override
  public Contender plainC() {
    if (isOnCpu()) {
      return contender("long p = i / M + 1, r = i % M + 1;\n" + ROW, m * m, 1);
    }
    String element =
        """
        unsigned t = i, c = ((t / M / M + 1) * N + t / M % M + 1) * N + t % M + 1;
        y[c] = a * x[c] - (x[c - N * N] + x[c + N * N] + x[c - N] + x[c + N] + x[c - 1] + x[c + 1]);
        """;
    return contender(element, m * m * m, 256);
  }

  @Override
  public Contender tunedC() {
    if (isOnCpu()) {
      int tiles = Math.ceilDiv(m, TILE);
      String tile =
          """
          long p0 = i / %1$s * %2$s + 1, r0 = i %% %1$s * %2$s + 1;
          for (long p = p0; p < p0 + %2$s && p <= M; p++)
            for (long r = r0; r < r0 + %2$s && r <= M; r++)
          """
              .formatted(tiles, TILE);
      return contender(tile + ROW, tiles * tiles, 1);
    }
    String columnInRegisters =
        """
        unsigned t = i, p0 = t / M / M * %1$s + 1, c = (p0 * N + t / M %% M + 1) * N + t %% M + 1;
        double below = x[c - N * N], here = x[c];
        for (unsigned p = p0; p < p0 + %1$s && p <= M; p++, c += N * N) {
          double above = x[c + N * N];
          y[c] = a * here - (below + above + x[c - N] + x[c + N] + x[c - 1] + x[c + 1]);
          below = here;
          here = above;
        }
        """
            .formatted(DEPTH);
    return contender(columnInRegisters, m * m * Math.ceilDiv(m, DEPTH), 256);
  }

  @Override
  public Contender aparapi() {
    return contender(RawAparapi.stencil(rig, source.clone(), new double[source.length], n));
  }

  @Override
  public Contender javaArrays(RawThreads threads) {
    double[] x = source.clone();
    double[] y = new double[x.length];
    RawThreads.Loop loop =
        (a, from, to) -> {
          for (int row = from; row < to; row++) {
            sweepRow(a, x, y, n, row);
          }
        };
    return contender(threads.sweeper(rig, m * m, loop, MemorySegment.ofArray(y)));
  }

  /** Returns it in NumPy, in place, so that no temporary array is made. */
  public Contender numPy() {
    String statements =
        """
        inner = target[1:-1, 1:-1, 1:-1]
        numpy.multiply(a[1:-1, 1:-1, 1:-1], %s, out=inner)
        for side in slice(None, -2), slice(2, None):
            inner -= a[side, 1:-1, 1:-1]
            inner -= a[1:-1, side, 1:-1]
            inner -= a[1:-1, 1:-1, side]
        """
            .formatted(CENTRE);
    return RawNumPy.run(
        rig,
        MemorySegment.ofArray(source).toArray(JAVA_BYTE),
        "float64",
        new long[] {n, n, n},
        "a",
        statements,
        MemorySegment.ofArray(expected));
  }

  private static void sweepRow(double a, double[] x, double[] y, int n, int row) {
    int m = n - 2;
    int plane = n * n;
    int first = ((row / m + 1) * n + row % m + 1) * n + 1;
    for (int c = first; c < first + m; c++) {
      y[c] = a * x[c] - (x[c - plane] + x[c + plane] + x[c - n] + x[c + n] + x[c - 1] + x[c + 1]);
    }
  }

  private boolean isOnCpu() {
    return rig.device().info().kind() == DeviceInfo.Kind.CPU;
  }

  private Contender contender(String body, int workItems, int groupSize) {
    String sizes = "const int N = %s, M = %s;\n".formatted(n, m);
    RawC c = new RawC(sizes + body, workItems, groupSize);
    return contender(c.on(rig, HostArray.of(source), HostArray.of(new double[source.length])));
  }

  private Contender contender(Sweeper sweeper) {
    float[] weights = new float[sweeps];
    Arrays.fill(weights, CENTRE);
    return new Contender(
        sweeps,
        () -> sweeper.sweep().accept(weights),
        () -> Rig.expect(MemorySegment.ofArray(expected), sweeper.target().get()));
  }
}
