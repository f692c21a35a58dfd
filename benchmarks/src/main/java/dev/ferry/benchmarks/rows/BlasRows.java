package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.FLOAT64;

import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.harness.Sweeper;
import dev.ferry.benchmarks.raw.RawBlas;
import dev.ferry.benchmarks.raw.RawThreads;
import dev.ferry.blas.Blas;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Matrix products. Every name starts with {@code blas}. */
final class BlasRows {
  private static final Need DOUBLES =
      (device, _) ->
          device.unsupportedReason(Capability.FLOAT64_KERNELS).map(why -> "needs doubles: " + why);
  private static final Need TIME_TO_COMPILE =
      (device, setting) ->
          Optional.of("needs seconds for CLBlast to compile, so it runs only when it is timed")
              .filter(_ -> device.backend().equals("opencl") && !setting.timed());
  private static final Need LIBRARY =
      Need.real("cpu", "opencl", "cuda")
          .and(TIME_TO_COMPILE)
          .and(DOUBLES)
          .and((device, _) -> Blas.fallbackReason(device).map(why -> "needs a library: " + why));

  private BlasRows() {}

  static List<Row> on(String backend) {
    boolean isCpu = backend.equals("cpu");
    // A GPU's product is over so soon that one alone would time the wait for it.
    int repeats = backend.equals("cuda") ? 50 : 1;
    return List.of(
        againstDirect(
            "blas-real",
            "Product of 1024^3 doubles",
            new Baseline("the library, directly", 0.97),
            rig -> new Squares<>(rig, FLOAT64, 1, rig.size(1024, 24), repeats)),
        againstDirect(
            "blas-complex",
            "Product of 512^3 complex doubles",
            new Baseline("the library, directly", 0.97),
            rig -> new Squares<>(rig, COMPLEX128, 1, rig.size(512, 24), repeats)),
        againstDirect(
            "blas-batch",
            "10,000 products of 23^3 doubles",
            new Baseline("a loop of direct calls", 1),
            rig -> new Squares<>(rig, FLOAT64, rig.size(10_000, 5), 23, 1)),
        new Race(
            "blas-portable-loop",
            "Portable 512^3 doubles, vectors",
            Need.backend("cpu").and(Vectors.PRESENT),
            0,
            List.of(new Baseline("i-k-j loop, as many threads", 1.5)),
            rig -> {
              Squares<Double> squares = new Squares<>(rig, FLOAT64, 1, rig.size(512, 70), 1);
              return List.of(squares.by(Blas.portable(rig.device())), squares.javaLoop());
            },
            Vectors.JVM_OPTIONS),
        new Race(
            "blas-portable-library",
            "Portable 512^3 doubles" + (isCpu ? ", vectors" : ""),
            isCpu ? LIBRARY.and(Vectors.PRESENT) : LIBRARY,
            0,
            List.of(new Baseline("the library, directly")),
            rig -> {
              Squares<Double> squares = new Squares<>(rig, FLOAT64, 1, rig.size(512, 24), repeats);
              return List.of(squares.by(Blas.portable(rig.device())), squares.direct());
            },
            isCpu ? Vectors.JVM_OPTIONS : List.of()));
  }

  private static Row againstDirect(
      String id, String work, Baseline baseline, Function<Rig, Squares<?>> squares) {
    return new Race(
        id,
        work,
        LIBRARY,
        0,
        List.of(baseline),
        rig -> {
          Squares<?> it = squares.apply(rig);
          return List.of(it.by(Blas.of(rig.device())), it.direct());
        });
  }

  /** Row-major squares of small whole numbers, whose products are exact in any order. */
  private static final class Squares<T> {
    private final Rig rig;
    private final DataType<T> type;
    private final long[] extents;
    private final int side;
    private final int repeats;
    private final double[] left;
    private final double[] right;
    private final byte[] expected;
    private final DeviceArray<T> a;
    private final DeviceArray<T> b;

    Squares(Rig rig, DataType<T> type, int count, int side, int repeats) {
      this.rig = rig;
      this.type = type;
      this.side = side;
      this.repeats = repeats;
      extents = count == 1 ? new long[] {side, side} : new long[] {count, side, side};
      int doubles = count * side * side * type.byteSize() / Double.BYTES;
      SplittableRandom random = new SplittableRandom();
      left = random.ints(doubles, 1, 8).asDoubleStream().toArray();
      right = random.ints(doubles, 1, 8).asDoubleStream().toArray();
      a = rig.onDevice(HostArray.of(type, MemorySegment.ofArray(left)).reshape(extents));
      b = rig.onDevice(HostArray.of(type, MemorySegment.ofArray(right)).reshape(extents));
      double[] product = new double[doubles];
      IntStream.range(0, count * side).parallel().forEach(row -> multiplyRow(row, product));
      expected = MemorySegment.ofArray(product).toArray(ValueLayout.JAVA_BYTE);
    }

    Contender by(Blas blas) {
      DeviceArray<T> c = rig.zeros(type, extents);
      T one = type.read(MemorySegment.ofArray(new double[] {1, 0}), 0);
      T zero = type.read(MemorySegment.ofArray(new double[2]), 0);
      Runnable queue =
          () -> {
            for (int repeat = 0; repeat < repeats; repeat++) {
              blas.gemm(rig.stream(), one, a, b, zero, c);
            }
          };
      return rig.contender(repeats, queue, expected, c);
    }

    Contender direct() {
      DeviceArray<T> c = rig.zeros(type, extents);
      RawBlas library = new RawBlas(rig, a, b, c);
      return rig.contender(repeats, () -> library.queue(repeats), expected, c);
    }

    /** Each row is an array of its own, which is the form that the JIT turns into vector code. */
    Contender javaLoop() {
      double[][] x = rows(left);
      double[][] y = rows(right);
      double[][] z = new double[side][side];
      RawThreads.Loop loop =
          (_, from, to) -> {
            for (int i = from; i < to; i++) {
              multiplyRow(x[i], y, z[i]);
            }
          };
      Sweeper threads = RawThreads.TEAM.sweeper(rig, side, loop, MemorySegment.NULL);
      return new Contender(
          1,
          () -> threads.sweep().accept(new float[1]),
          () ->
              Rig.expect(
                  expected,
                  MemorySegment.ofArray(
                      Arrays.stream(z).flatMapToDouble(Arrays::stream).toArray())));
    }

    private double[][] rows(double[] matrix) {
      return IntStream.range(0, side)
          .mapToObj(i -> Arrays.copyOfRange(matrix, i * side, (i + 1) * side))
          .toArray(double[][]::new);
    }

    private static void multiplyRow(double[] row, double[][] matrix, double[] sums) {
      Arrays.fill(sums, 0);
      for (int k = 0; k < row.length; k++) {
        double factor = row[k];
        double[] other = matrix[k];
        for (int j = 0; j < sums.length; j++) {
          sums[j] += factor * other[j];
        }
      }
    }

    /** Rows are numbered through the whole batch. */
    private void multiplyRow(int row, double[] product) {
      for (int k = 0; k < side; k++) {
        int x = row * side + k;
        int y = (row - row % side + k) * side;
        for (int z = row * side; z < (row + 1) * side; y++, z++) {
          if (type == FLOAT64) {
            product[z] += left[x] * right[y];
          } else {
            product[2 * z] += left[2 * x] * right[2 * y] - left[2 * x + 1] * right[2 * y + 1];
            product[2 * z + 1] += left[2 * x] * right[2 * y + 1] + left[2 * x + 1] * right[2 * y];
          }
        }
      }
    }
  }
}
