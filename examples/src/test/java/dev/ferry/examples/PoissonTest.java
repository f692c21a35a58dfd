package dev.ferry.examples;

import static dev.ferry.Capability.FLOAT64_KERNELS;
import static dev.ferry.Capability.KERNELS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.mpi.Mpi;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class PoissonTest {
  static final int SMALL = 7;

  record Solution(int iterations, String digest) {}

  /** What {@link #inJava} gives at the full size, which takes it too long for every build. */
  static final Solution FULL =
      new Solution(227, "e1be4c59b2b9522c2df36cd32246547825890c4e94dcab35aaadf0f871e19a63");

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void aSmallCubeHasTheStepsAndBitsOfPlainJava(String backend) {
    Backends.first(backend, KERNELS, FLOAT64_KERNELS);
    try (Device device = Ferry.open(backend + ":0")) {
      Mpi.run(
          world -> {
            Poisson.Result result = Poisson.run(world, device, SMALL).orElseThrow();
            assertEquals(inJava(SMALL), new Solution(result.iterations(), result.digest()));
            assertTrue(result.error() < 1e-9, result::toString);
          });
      assertEquals(0, device.memory().usedBytes());
    }
  }

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void theProgramPrintsOneCountAndDigest(String backend, @TempDir Path folder) throws Exception {
    Backends.first(backend, KERNELS, FLOAT64_KERNELS);
    if (!backend.equals("cpu")) {
      assumeThorough();
    }
    String output =
        Backends.jvm(folder, backend + ":0")
            .options("-XX:TieredStopAtLevel=4")
            .run(Poisson.class)
            .success();
    List<String> expected =
        List.of("Iterations  " + FULL.iterations(), "Digest      " + FULL.digest());
    assertTrue(output.lines().toList().containsAll(expected), output);
  }

  @Test
  void thoseAreWhatPlainJavaGives() {
    assumeThorough();
    assertEquals(FULL, inJava(Poisson.SIZE));
  }

  @Test
  void theSolverHasAtMostThirtyLines() throws IOException {
    long lines =
        Files.readAllLines(Path.of("src/main/java/dev/ferry/examples/ConjugateGradients.java"))
            .stream()
            .dropWhile(line -> !line.contains(" solve("))
            .filter(line -> line.startsWith(" "))
            .count();
    assertTrue(lines > 0 && lines <= 30, lines + " lines");
  }

  private static void assumeThorough() {
    assumeTrue(Boolean.getBoolean("ferry.tck.thorough"), "needs -Dferry.tck.thorough=true");
  }

  /** Every array has a rim of zeros, which adds nothing to a dot product. */
  static Solution inJava(int n) {
    int row = n + 2;
    int plane = row * row;
    int[] cells = new int[n * n * n];
    double[] r = new double[row * plane];
    for (int c = 0; c < cells.length; c++) {
      cells[c] = (c / n / n + 1) * plane + (c / n % n + 1) * row + c % n + 1;
      r[cells[c]] = Poisson.source(1.0 / (n + 1), c / n / n, c / n % n, c % n);
    }
    double[] x = new double[r.length];
    double[] q = new double[r.length];
    double[] p = r.clone();
    int iterations = 0;
    for (double rr = dot(r, r); rr > Poisson.TOLERANCE * Poisson.TOLERANCE; iterations++) {
      for (int c : cells) {
        q[c] =
            6 * p[c]
                - (p[c - plane] + p[c + plane] + p[c - row] + p[c + row] + p[c - 1] + p[c + 1]);
      }
      double alpha = rr / dot(p, q);
      Arrays.setAll(x, c -> x[c] + alpha * p[c]);
      Arrays.setAll(r, c -> r[c] - alpha * q[c]);
      double next = dot(r, r);
      double beta = next / rr;
      Arrays.setAll(p, c -> r[c] + beta * p[c]);
      rr = next;
    }
    return new Solution(
        iterations, Digest.of(Arrays.stream(cells).mapToDouble(c -> x[c]).toArray()));
  }

  /** The total is kept in parts, each of which holds what adding to the one before lost. */
  private static double dot(double[] u, double[] v) {
    double[] parts = new double[64];
    for (int c = 0; c < u.length; c++) {
      double rest = u[c] * v[c];
      for (int k = 0; rest != 0; k++) {
        double sum = parts[k] + rest;
        double taken = sum - parts[k];
        rest = (parts[k] - (sum - taken)) + (rest - taken);
        parts[k] = sum;
      }
    }
    return Arrays.stream(parts)
        .mapToObj(BigDecimal::new)
        .reduce(BigDecimal.ZERO, BigDecimal::add)
        .doubleValue();
  }
}
