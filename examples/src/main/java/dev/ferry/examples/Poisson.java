package dev.ferry.examples;

import static dev.ferry.DataType.FLOAT64;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.Term3;
import dev.ferry.mpi.Grid;
import dev.ferry.mpi.Mpi;
import dev.ferry.mpi.MpiException;
import dev.ferry.mpi.Reduction;
import dev.ferry.mpi.World;
import java.util.Optional;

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

  /**
   * Solves on the selected device of each rank. All but the first two lines are the same on every
   * backend and for any number of ranks.
   */
  public static void main(String[] args) {
    try {
      Mpi.run(
          world -> {
            try (Device device = Ferry.open()) {
              run(world, device, SIZE).ifPresent(result -> print(world, device, result));
            }
          });
    } catch (BackendUnavailableException
        | IllegalArgumentException
        | UnsupportedOperationException
        | MpiException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }

  private static void print(World world, Device device, Result result) {
    System.out.printf(
        "Device      %s%nRanks       %s%nIterations  %s%nError       %s%nDigest      %s%n",
        device.info(), world.size(), result.iterations(), result.error(), result.digest());
  }

  /** Solves with the other ranks, and returns the result on rank 0. */
  static Optional<Result> run(World world, Device device, int size) {
    Stream stream = device.computeStream();
    Grid grid = world.grid(size, size, size);
    double h = 1.0 / (size + 1);
    long l = grid.extent(0), m = grid.extent(1), n = grid.extent(2);
    long i0 = grid.offset(0), j0 = grid.offset(1), k0 = grid.offset(2);
    try (DeviceArray<Double> b = device.allocate(FLOAT64, l, m, n).named("b");
        DeviceArray<Double> x = device.allocate(FLOAT64, l, m, n).named("x")) {
      stream.forEach(l, m, n, (i, j, k) -> b.set(i, j, k, source(h, i0 + i, j0 + j, k0 + k)));
      int iterations = ConjugateGradients.solve(grid, stream, b, x, TOLERANCE);
      Term3<Double> distance =
          (i, j, k) -> Math.abs(x.get(i, j, k) - truth(h, i0 + i, j0 + j, k0 + k));
      double[] error = {stream.reduce(l, m, n, distance, 0.0, Math::max)};
      world.allReduce(stream, HostArray.of(error), Reduction.MAX);
      return grid.gather(stream, x, 0)
          .map(solution -> new Result(iterations, error[0], Digest.of(solution.toDoubleArray())));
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
