package dev.ferry.cli.certify;

import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.blas.Blas;
import dev.ferry.blas.Op;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** One product on views of one array, all of which is then compared with a plain loop's. */
final class BlasTrial<T> {
  /** The routine, and how its operands lie. */
  enum Kind {
    /** Blocks of larger matrices, one of them transposed, which BLAS takes as they are. */
    BLOCKS,
    /** Every other row and column, which must be packed. */
    STEPPED,
    BATCH,
    VECTOR
  }

  /** What the operands hold. */
  enum Values {
    /** Sums that are exact in any order, from factors with more bits than TF32 keeps. */
    WHOLE,
    /** Sums whose last bits show their order. */
    FRACTIONS
  }

  private static final int COUNT = 2;
  private static final int SIDE = 140;
  private static final int M = 64;
  private static final int N = 35;
  private static final int K = 48;

  private final Device device;
  private final DataType<T> type;
  private final Values values;
  private final SplittableRandom random = new SplittableRandom(1);

  BlasTrial(Device device, DataType<T> type, Values values) {
    this.device = device;
    this.type = type;
    this.values = values;
  }

  /** Throws {@link IllegalStateException} unless {@code blas} gives what the loop does. */
  void run(Blas blas, Kind kind) {
    HostArray<T> expected = host();
    long each = expected.length() / 3;
    for (long i = 0; i < expected.length(); i++) {
      int most = i < each ? 1 << 12 : 3;
      expected.set(i, number(part(most), part(most)));
    }
    T alpha = number(2, -1);
    T beta = number(-3, 1);
    HostArray<T> actual = host();
    try (DeviceArray<T> all = device.uploadStream().copyOf(expected)) {
      List<NdArray<T>> views = views(all, kind);
      DeviceArray<T> a = (DeviceArray<T>) views.get(0);
      DeviceArray<T> b = (DeviceArray<T>) views.get(1);
      DeviceArray<T> c = (DeviceArray<T>) views.get(2);
      if (kind == Kind.BATCH) {
        blas.gemm(device.computeStream(), alpha, a, Op.CONJUGATE, b, Op.NONE, beta, c);
      } else if (kind == Kind.VECTOR) {
        DeviceArray<T> x = b.select(0, 0).select(1, 0);
        DeviceArray<T> y = c.select(0, 0).select(1, 0);
        blas.gemv(device.computeStream(), alpha, a.select(0, 0), Op.CONJUGATE, x, beta, y);
      } else {
        blas.gemm(
            device.computeStream(),
            alpha,
            a.select(0, 0),
            Op.CONJUGATE,
            b.select(0, 0),
            Op.NONE,
            beta,
            c.select(0, 0));
      }
      device.downloadStream().copy(all, actual);
    }
    loop(alpha, views(expected, kind), beta);
    for (long i = 0; i < expected.length(); i++) {
      if (!plus(expected.get(i), number(0, 0)).equals(plus(actual.get(i), number(0, 0)))) {
        throw new IllegalStateException(
            "%s is wrong for %s (%s): element %s is %s, not %s"
                .formatted(
                    blas,
                    type,
                    kind.name().toLowerCase(Locale.ROOT),
                    i,
                    actual.get(i),
                    expected.get(i)));
      }
    }
  }

  /** Returns a, b and c, each as a batch. */
  private static <T> List<NdArray<T>> views(NdArray<T> all, Kind kind) {
    NdArray<T> cubes =
        all.reshape(3, COUNT, SIDE, SIDE).slice(1, kind == Kind.BATCH ? 0 : 1, COUNT);
    int step = kind == Kind.STEPPED ? 2 : 1;
    int n = kind == Kind.VECTOR ? 1 : N;
    return List.of(
        block(cubes.select(0, 0), K, M, step).permute(0, 2, 1),
        block(cubes.select(0, 1), K, n, step),
        block(cubes.select(0, 2), M, n, step));
  }

  private static <T> NdArray<T> block(NdArray<T> batch, long rows, long columns, int step) {
    return batch.slice(1, 1, 1 + rows * step, step).slice(2, 4, 4 + columns * step, step);
  }

  private void loop(T alpha, List<NdArray<T>> views, T beta) {
    HostArray<T> a = (HostArray<T>) views.get(0);
    HostArray<T> b = (HostArray<T>) views.get(1);
    HostArray<T> c = (HostArray<T>) views.get(2);
    for (long p = 0; p < c.extent(0); p++) {
      for (long i = 0; i < c.extent(1); i++) {
        for (long j = 0; j < c.extent(2); j++) {
          T sum = number(0, 0);
          for (long l = 0; l < K; l++) {
            T x = a.get(p, i, l);
            sum = plus(sum, times(number(re(x), -im(x)), b.get(p, l, j)));
          }
          c.set(p, i, j, plus(times(alpha, sum), times(beta, c.get(p, i, j))));
        }
      }
    }
  }

  private HostArray<T> host() {
    return HostArray.of(
        type, MemorySegment.ofArray(new byte[3 * COUNT * SIDE * SIDE * type.byteSize()]));
  }

  private double part(int most) {
    return values == Values.WHOLE ? random.nextInt(-most, most + 1) : random.nextDouble(-1, 1);
  }

  /** A float's sum or product is the same when it is rounded to a double first. */
  private T plus(T x, T y) {
    return number(re(x) + re(y), im(x) + im(y));
  }

  private T times(T x, T y) {
    return plus(number(re(x) * re(y), re(x) * im(y)), number(-im(x) * im(y), im(x) * re(y)));
  }

  /** A real type drops the imaginary part. */
  private T number(double re, double im) {
    Object value =
        switch (type.name()) {
          case "FLOAT32" -> Float.valueOf((float) re);
          case "FLOAT64" -> Double.valueOf(re);
          case "COMPLEX64" -> new ComplexFloat((float) re, (float) im);
          default -> new ComplexDouble(re, im);
        };
    return type.javaType().cast(value);
  }

  private static double re(Object x) {
    return switch (x) {
      case ComplexFloat z -> z.re();
      case ComplexDouble z -> z.re();
      default -> ((Number) x).doubleValue();
    };
  }

  private static double im(Object x) {
    return switch (x) {
      case ComplexFloat z -> z.im();
      case ComplexDouble z -> z.im();
      default -> 0;
    };
  }
}
