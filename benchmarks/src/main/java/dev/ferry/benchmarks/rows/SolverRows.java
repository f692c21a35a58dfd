package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.FLOAT64;

import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.Term3;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.python.Peer;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A whole program: conjugate gradients for {@code A x = b}, where {@code A} is minus the 7-point
 * Laplacian with zeros around the box. An operation is one iteration. Python's dot products round
 * at every addition, as those by {@code reduce} do, and those by {@code sum} are exact. Both sides
 * are written for speed: Python's works in place, and Ferry's terms also write what they compute.
 */
public final class SolverRows {
  /** What the name of each row starts with. */
  public static final String NAME = "solver";

  private static final int SIDE = 64;
  private static final int ITERATIONS = 25;

  /** Each array has a rim of zeros, so that all but the stencil run over contiguous memory. */
  private static final String PYTHON =
      """
      b = xp.pad(b, 1)
      x, r, p, q, scaled = (xp.zeros_like(b) for _ in range(5))
      inner = (slice(1, -1),) * 3
      sides = [p[inner[:axis] + (shift,) + inner[axis + 1:]]
               for axis in range(3) for shift in (slice(None, -2), slice(2, None))]

      def solve(x, r, p, q, iterations):
          x[...], r[...], p[...], previous = 0, b, 0, numpy.inf
          applied = q[inner]
          for _ in range(iterations):
              rr = xp.vdot(r, r)
              p *= rr / previous
              p += r
              xp.multiply(p[inner], 6, out=applied)
              for side in sides:
                  applied -= side
              a = rr / xp.vdot(p, q)
              x += xp.multiply(p, a, out=scaled)
              r -= xp.multiply(q, a, out=scaled)
              previous = rr
      """;

  private interface Adder {
    double add(Stream stream, long n, Term3<Double> term);
  }

  private SolverRows() {}

  static List<Row> on(String backend) {
    Peer peer = backend.equals("cuda") ? Peer.CUPY : Peer.NUMPY;
    String python = peer.title() + ", in place";
    Baseline target = peer == Peer.NUMPY ? new Baseline(python, 3) : new Baseline(python);
    Need device = Need.backend("cpu", "opencl", "cuda").and(Need.NO_STAND_IN);
    Need need = device.and(Need.KERNELS).and(Need.DOUBLES).and(peer.installed());
    Adder sum = (stream, n, term) -> stream.sum(n, n, n, term).doubleValue();
    Adder reduce = (stream, n, term) -> stream.reduce(n, n, n, term, 0.0, Double::sum);
    return List.of(
        new Race(
            NAME,
            "Conjugate gradients, 64^3, by sum",
            need,
            0,
            List.of(target),
            rig -> contenders(rig, peer, sum)),
        new Race(
            NAME + "-vectors",
            "The same, vectors",
            Need.backend("cpu").and(Vectors.PRESENT).and(need),
            0,
            List.of(target),
            rig -> contenders(rig, peer, sum),
            Vectors.JVM_OPTIONS),
        new Race(
            NAME + "-reduce",
            "Conjugate gradients by reduce",
            need,
            0,
            List.of(new Baseline(python)),
            rig -> contenders(rig, peer, reduce)));
  }

  private static List<Contender> contenders(Rig rig, Peer peer, Adder adder) {
    int n = rig.size(SIDE, 7);
    int iterations = rig.size(ITERATIONS, 3);
    double[] numbers = rig.gaussians(n * n * n);
    double[] expected = reference(numbers, n, iterations);
    HostArray<Double> source = HostArray.of(numbers).reshape(n, n, n);
    DeviceArray<Double> b = rig.onDevice(source);
    DeviceArray<Double> x = rig.zeros(FLOAT64, n, n, n);
    Contender python =
        peer.script(rig)
            .onDevice("b", source)
            .run(PYTHON)
            .contender(
                1,
                "solve(x, r, p, q, %s)".formatted(iterations),
                "x[inner]",
                arrived -> Rig.expectNear(expected, arrived, 1e-9));
    return List.of(
        new Contender(
            iterations,
            () -> solve(rig.stream(), adder, b, x, iterations),
            () -> Rig.expectNear(expected, MemorySegment.ofArray(x.toDoubleArray()), 1e-9)),
        new Contender(iterations, python.work(), python.check()));
  }

  private static void solve(
      Stream stream, Adder adder, DeviceArray<Double> b, DeviceArray<Double> x, int iterations) {
    long n = b.extent(0);
    stream.fill(x, 0.0);
    try (DeviceArray<Double> r = stream.copyOf(b);
        DeviceArray<Double> q = stream.device().allocate(FLOAT64, n, n, n);
        DeviceArray<Double> rimmed = stream.device().allocate(FLOAT64, n + 2, n + 2, n + 2)) {
      DeviceArray<Double> p = rimmed.slice(0, 1, n + 1).slice(1, 1, n + 1).slice(2, 1, n + 1);
      double previous = Double.POSITIVE_INFINITY;
      double rr = adder.add(stream, n, (i, j, k) -> square(r.get(i, j, k)));
      for (int iteration = 0; iteration < iterations; iteration++) {
        double c = rr / previous;
        stream.forEach(n, n, n, (i, j, k) -> p.set(i, j, k, r.get(i, j, k) + c * p.get(i, j, k)));
        double pq = adder.add(stream, n, (i, j, k) -> p.get(i, j, k) * apply(rimmed, q, i, j, k));
        double a = rr / pq;
        stream.forEach(n, n, n, (i, j, k) -> add(x, i, j, k, a * p.get(i, j, k)));
        previous = rr;
        rr = adder.add(stream, n, (i, j, k) -> square(add(r, i, j, k, -a * q.get(i, j, k))));
      }
      stream.synchronize();
    }
  }

  /** Sets an element of {@code q = A p}, and returns it. */
  private static double apply(
      DeviceArray<Double> rimmed, DeviceArray<Double> q, long i, long j, long k) {
    double value = stencil(rimmed, i + 1, j + 1, k + 1);
    q.set(i, j, k, value);
    return value;
  }

  /** Adds to an element, and returns its new value. */
  private static double add(DeviceArray<Double> u, long i, long j, long k, double change) {
    double value = u.get(i, j, k) + change;
    u.set(i, j, k, value);
    return value;
  }

  private static double square(double value) {
    return value * value;
  }

  private static double stencil(DeviceArray<Double> u, long i, long j, long k) {
    double sum = u.get(i - 1, j, k) + u.get(i + 1, j, k) + u.get(i, j - 1, k) + u.get(i, j + 1, k);
    return 6 * u.get(i, j, k) - (sum + u.get(i, j, k - 1) + u.get(i, j, k + 1));
  }

  /** Returns {@code x} after the same iterations on Java arrays. */
  private static double[] reference(double[] b, int n, int iterations) {
    double[] x = new double[b.length];
    double[] r = b.clone();
    double[] p = new double[b.length];
    double[] q = new double[b.length];
    double previous = Double.POSITIVE_INFINITY;
    for (int iteration = 0; iteration < iterations; iteration++) {
      double rr = dot(r, r);
      double c = rr / previous;
      Arrays.setAll(p, i -> r[i] + c * p[i]);
      Arrays.setAll(
          q, i -> 6 * p[i] - beside(p, i, 1, n) - beside(p, i, n, n) - beside(p, i, n * n, n));
      double a = rr / dot(p, q);
      Arrays.setAll(x, i -> x[i] + a * p[i]);
      Arrays.setAll(r, i -> r[i] - a * q[i]);
      previous = rr;
    }
    return x;
  }

  /** Adds the two neighbours of element {@code i} along the axis that has {@code stride}. */
  private static double beside(double[] u, int i, int stride, int n) {
    int place = i / stride % n;
    return (place > 0 ? u[i - stride] : 0) + (place < n - 1 ? u[i + stride] : 0);
  }

  private static double dot(double[] u, double[] v) {
    return IntStream.range(0, u.length).mapToDouble(i -> u[i] * v[i]).sum();
  }
}
