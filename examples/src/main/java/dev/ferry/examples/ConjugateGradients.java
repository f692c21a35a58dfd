package dev.ferry.examples;

import static dev.ferry.DataType.FLOAT64;

import dev.ferry.DeviceArray;
import dev.ferry.Stream;

/**
 * Solves {@code A x = b}, where {@code A} is minus the 7-point Laplacian with zeros around the box.
 * Its dot products are exact, so every device takes the same steps.
 */
final class ConjugateGradients {
  private ConjugateGradients() {}

  /**
   * Improves {@code x}, which starts as zeros, until the norm of the residual is at most {@code
   * tolerance}. Returns the number of iterations.
   */
  static int solve(Stream stream, DeviceArray<Double> b, DeviceArray<Double> x, double tolerance) {
    long l = b.extent(0);
    long m = b.extent(1);
    long n = b.extent(2);
    try (DeviceArray<Double> r = stream.device().copyOf(b);
        DeviceArray<Double> q = stream.device().allocate(FLOAT64, l, m, n);
        DeviceArray<Double> rimmed = stream.device().allocate(FLOAT64, l + 2, m + 2, n + 2)) {
      DeviceArray<Double> p = rimmed.slice(0, 1, l + 1).slice(1, 1, m + 1).slice(2, 1, n + 1);
      double previous = Double.POSITIVE_INFINITY;
      for (int iteration = 0; ; iteration++) {
        double rr = stream.sum(l, m, n, (i, j, k) -> r.get(i, j, k) * r.get(i, j, k)).doubleValue();
        if (!(rr > tolerance * tolerance)) {
          return iteration;
        }
        double c = rr / previous;
        stream.forEach(l, m, n, (i, j, k) -> p.set(i, j, k, r.get(i, j, k) + c * p.get(i, j, k)));
        stream.forEach(l, m, n, (i, j, k) -> q.set(i, j, k, stencil(rimmed, i + 1, j + 1, k + 1)));
        double pq = stream.sum(l, m, n, (i, j, k) -> p.get(i, j, k) * q.get(i, j, k)).doubleValue();
        double a = rr / pq;
        stream.forEach(l, m, n, (i, j, k) -> x.set(i, j, k, x.get(i, j, k) + a * p.get(i, j, k)));
        stream.forEach(l, m, n, (i, j, k) -> r.set(i, j, k, r.get(i, j, k) - a * q.get(i, j, k)));
        previous = rr;
      }
    }
  }

  private static double stencil(DeviceArray<Double> u, long i, long j, long k) {
    double sum = u.get(i - 1, j, k) + u.get(i + 1, j, k) + u.get(i, j - 1, k) + u.get(i, j + 1, k);
    return 6 * u.get(i, j, k) - (sum + u.get(i, j, k - 1) + u.get(i, j, k + 1));
  }
}
