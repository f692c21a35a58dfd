package dev.ferry.examples;

import static dev.ferry.DataType.FLOAT64;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Stream;

/**
 * Poisson's equation in the unit cube, for {@link ConjugateGradients}. The true solution is at most
 * cubic along each axis, so the stencil is exact for it, and all of the error is the solver's.
 */
public final class Poisson {
  /** The unknowns along each side. */
  static final int SIZE = 64;

  static final double TOLERANCE = 1e-10;

  /**
   * What a run found.
   *
   * @param error the largest distance from the true solution
   * @param digest the SHA-256 of the solution
   */
  record Result(int iterations, double error, String digest) {}

  private Poisson() {}

  /** Solves on the selected device. All but the first line is the same on every backend. */
  public static void main(String[] args) {
    try (Device device = Ferry.open()) {
      Result result = run(device, SIZE);
      System.out.printf(
          "Device      %s%nIterations  %s%nError       %s%nDigest      %s%n",
          device.info(), result.iterations(), result.error(), result.digest());
    } catch (BackendUnavailableException
        | IllegalArgumentException
        | UnsupportedOperationException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }

  static Result run(Device device, int n) {
    Stream stream = device.computeStream();
    double h = 1.0 / (n + 1);
    try (DeviceArray<Double> b = device.allocate(FLOAT64, n, n, n).named("b");
        DeviceArray<Double> x = device.allocate(FLOAT64, n, n, n).named("x")) {
      stream.forEach(n, n, n, (i, j, k) -> b.set(i, j, k, source(h, i, j, k)));
      int iterations = ConjugateGradients.solve(stream, b, x, TOLERANCE);
      double error =
          stream.reduce(
              n, n, n, (i, j, k) -> Math.abs(x.get(i, j, k) - truth(h, i, j, k)), 0.0, Math::max);
      double[] solution = new double[n * n * n];
      stream.copy(x, HostArray.of(solution).reshape(n, n, n));
      return new Result(iterations, error, Digest.of(solution));
    }
  }

  /** Returns the true solution at a point of a grid whose spacing is {@code h}. */
  private static double truth(double h, long i, long j, long k) {
    return alongX((i + 1) * h) * alongY((j + 1) * h) * alongZ((k + 1) * h);
  }

  /** Returns minus the Laplacian of the true solution there, times {@code h} squared. */
  static double source(double h, long i, long j, long k) {
    double x = (i + 1) * h;
    double y = (j + 1) * h;
    double z = (k + 1) * h;
    double curvature =
        6 * x * alongY(y) * alongZ(z)
            + 2 * alongX(x) * alongZ(z)
            + (6 * z - 2) * alongX(x) * alongY(y);
    return h * h * curvature;
  }

  private static double alongX(double x) {
    return x * (1 - x * x);
  }

  private static double alongY(double y) {
    return y * (1 - y);
  }

  private static double alongZ(double z) {
    return z * z * (1 - z);
  }
}
