package dev.ferry.blas;

import static org.junit.jupiter.api.Assertions.fail;

import dev.ferry.Access;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.blas.Operand.Plan;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** One product, which is checked against a plain triple loop, and its neighbours with it. */
final class Trial<T> {
  /** What the elements are, and so what must agree. */
  enum Values {
    /** Small whole numbers, whose sums are exact in any order. A zero may have either sign. */
    WHOLE,
    /** Fractions of mixed sizes, whose sums show their order. Every bit must agree. */
    FRACTIONS
  }

  T alpha;
  T beta;
  Op opA;
  Op opB;

  private final Device device;
  private final DataType<T> type;
  private final Values values;
  private final long seed;
  private final SplittableRandom random;

  Trial(Device device, DataType<T> type, Values values, long seed) {
    this.device = device;
    this.type = type;
    this.values = values;
    this.seed = seed;
    random = new SplittableRandom(seed);
    alpha = random.nextInt(12) == 0 ? number(0) : random.nextInt(3) == 0 ? number(1) : value();
    beta = random.nextInt(3) == 0 ? number(0) : random.nextInt(3) == 0 ? number(1) : value();
    opA = Op.values()[random.nextInt(2)];
    opB = Op.values()[random.nextInt(2)];
  }

  /** Makes sure that the operands count. */
  Trial<T> withAlpha() {
    alpha = Numbers.of(type, 2, -1);
    return this;
  }

  T number(double re) {
    return Numbers.of(type, re, 0);
  }

  /** Runs gemv, gemm or a batch, with extents up to {@code most}, of which some are 0 or 1. */
  void anyShape(Blas blas, int most) {
    anyViews(blas, random.nextInt(1, 4), extent(4), extent(most), extent(most), extent(most));
  }

  /** Runs a product whose target has this rank, on random views. */
  void anyViews(Blas blas, int rank, long count, long m, long n, long k) {
    switch (rank) {
      case 1 -> run(blas, plan(m, k), plan(k), plan(m));
      case 2 -> run(blas, plan(m, k), plan(k, n), plan(m, n));
      default -> run(blas, plan(count, m, k), plan(count, k, n), plan(count, m, n));
    }
  }

  void run(Blas blas, Plan<T> planA, Plan<T> planB, Plan<T> planC) {
    // What must not be read is NaN.
    Supplier<T> unread = () -> Numbers.of(type, Double.NaN, Double.NaN);
    Supplier<T> inputs = Numbers.isZero(alpha) ? unread : this::value;
    Operand<T> a = Operand.of(device, type, planA, inputs);
    Operand<T> b = Operand.of(device, type, planB, inputs);
    Operand<T> c = Operand.of(device, type, planC, Numbers.isZero(beta) ? unread : this::value);
    DeviceArray<T> left = a.view().withAccess(Access.READ_ONLY);
    DeviceArray<T> right = b.view().withAccess(Access.READ_ONLY);
    DeviceArray<T> target =
        Numbers.isZero(beta) ? c.view().withAccess(Access.WRITE_ONLY) : c.view();
    // The uploads and the downloads are on other streams, with no wait between.
    Stream stream = device.computeStream();
    if (target.rank() == 1) {
      opB = Op.NONE;
      blas.gemv(stream, alpha, left, opA, right, beta, target);
    } else {
      blas.gemm(stream, alpha, left, opA, right, opB, beta, target);
    }
    loop(a.shadow(), b.shadow(), c.shadow());
    String what =
        "%s, %s, seed %s: %s times %s %s times %s %s plus %s times %s"
            .formatted(blas, type, seed, alpha, opA, a, opB, b, beta, c);
    for (Operand<T> operand : List.of(c, a, b)) {
      assertMatchesShadow(operand, what);
      operand.whole().close();
    }
  }

  private void loop(HostArray<T> a, HostArray<T> b, HostArray<T> c) {
    long depth = Numbers.isZero(alpha) ? 0 : a.extent(a.rank() - 1);
    for (long position = 0; position < c.length(); position++) {
      long[] at = Operand.index(c, position);
      long[] inA = c.rank() == 1 ? new long[] {at[0], 0} : at.clone();
      long[] inB = at.clone();
      T sum = number(0);
      for (long l = 0; l < depth; l++) {
        inA[inA.length - 1] = l;
        inB[Math.max(0, inB.length - 2)] = l;
        T x = Numbers.apply(type, opA, a.get(inA));
        sum = Numbers.plus(type, sum, Numbers.times(type, x, Numbers.apply(type, opB, b.get(inB))));
      }
      T old = Numbers.isZero(beta) ? number(0) : Numbers.times(type, beta, c.get(at));
      T scaled = Numbers.times(type, alpha, sum);
      c.set(at, depth == 0 ? old : Numbers.isZero(beta) ? scaled : Numbers.plus(type, scaled, old));
    }
  }

  private void assertMatchesShadow(Operand<T> operand, String what) {
    HostArray<T> actual = operand.download();
    for (long i = 0; i < actual.length(); i++) {
      T expected = operand.wholeShadow().get(i);
      if (!comparable(expected).equals(comparable(actual.get(i)))) {
        fail(
            "%s. Element %s under %s is %s, not %s"
                .formatted(what, i, operand, actual.get(i), expected));
      }
    }
  }

  private T comparable(T x) {
    return values == Values.WHOLE ? Numbers.plus(type, x, number(0)) : x;
  }

  private Plan<T> plan(long... extents) {
    return Plan.random(random, extents);
  }

  private long extent(int most) {
    int kind = random.nextInt(24);
    return kind == 0 ? 0 : kind < 5 ? 1 : random.nextInt(2, most + 1);
  }

  private T value() {
    return Numbers.of(type, part(), part());
  }

  private double part() {
    return values == Values.WHOLE
        ? random.nextInt(-7, 8)
        : Math.scalb(random.nextDouble(-1, 1), random.nextInt(-6, 7));
  }
}
