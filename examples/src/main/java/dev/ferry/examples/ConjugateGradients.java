package dev.ferry.examples;

import static dev.ferry.DataType.FLOAT64;

import dev.ferry.DeviceArray;
import dev.ferry.ExactSum;
import dev.ferry.Stream;
import dev.ferry.mpi.Exchange;
import dev.ferry.mpi.Grid;

/**
 * Solves {@code A x = b}, where {@code A} is minus the 7-point Laplacian with zeros around the box.
 * Its dot products are exact, so it takes the same steps on every device and on any number of
 * ranks.
 */
final class ConjugateGradients {
  private ConjugateGradients() {}

  /**
   * Improves {@code x}, which starts as zeros, until the norm of the residual is at most {@code
   * tol}. The arrays are this rank's blocks of {@code grid}. Returns the number of iterations.
   */
  static int solve(Grid grid, Stream s, DeviceArray<Double> b, DeviceArray<Double> x, double tol) {
    long l = grid.extent(0), m = grid.extent(1), n = grid.extent(2);
    try (DeviceArray<Double> r = s.copyOf(b);
        DeviceArray<Double> q = s.device().allocate(FLOAT64, l, m, n);
        DeviceArray<Double> rimmed = s.device().allocate(FLOAT64, l + 2, m + 2, n + 2);
        Exchange halo = grid.halo(s, rimmed, 1)) {
      DeviceArray<Double> p = rimmed.slice(0, 1, l + 1).slice(1, 1, m + 1).slice(2, 1, n + 1);
      double previous = Double.POSITIVE_INFINITY;
      for (int iteration = 0; ; iteration++) {
        ExactSum ownRr = s.sum(l, m, n, (i, j, k) -> r.get(i, j, k) * r.get(i, j, k));
        double rr = grid.world().sum(ownRr).doubleValue();
        if (!(rr > tol * tol)) {
          return iteration;
        }
        double c = rr / previous;
        s.forEach(l, m, n, (i, j, k) -> p.set(i, j, k, r.get(i, j, k) + c * p.get(i, j, k)));
        halo.run();
        s.forEach(l, m, n, (i, j, k) -> q.set(i, j, k, stencil(rimmed, i + 1, j + 1, k + 1)));
        ExactSum ownPq = s.sum(l, m, n, (i, j, k) -> p.get(i, j, k) * q.get(i, j, k));
        double a = rr / grid.world().sum(ownPq).doubleValue();
        s.forEach(l, m, n, (i, j, k) -> x.set(i, j, k, x.get(i, j, k) + a * p.get(i, j, k)));
        s.forEach(l, m, n, (i, j, k) -> r.set(i, j, k, r.get(i, j, k) - a * q.get(i, j, k)));
        previous = rr;
      }
    }
  }

  private static double stencil(DeviceArray<Double> u, long i, long j, long k) {
    double sum = u.get(i - 1, j, k) + u.get(i + 1, j, k) + u.get(i, j - 1, k) + u.get(i, j + 1, k);
    return 6 * u.get(i, j, k) - (sum + u.get(i, j, k - 1) + u.get(i, j, k + 1));
  }
}
