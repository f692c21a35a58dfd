package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Capability.FLOAT64_KERNELS;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Rig.GIB;
import static dev.ferry.tck.rules.Lambdas.assertAsInPlainJava;
import static dev.ferry.tck.rules.Steps.hold;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.ComplexFloat;
import dev.ferry.DeviceArray;
import dev.ferry.ExactSum;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.tck.lambda.Operands;
import dev.ferry.tck.lambda.Trial;
import dev.ferry.tck.rig.Rig;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** {@code reduce}, {@code reduceInto}, {@code scan} and {@code sum}. */
final class LambdaReductionRules {
  private static final long BEYOND_INTS = 2 * GIB + 11;

  /** None, one, odd and prime lengths, and those around the sizes that a device splits at. */
  private static int[] lengths(Rig rig) {
    int most = Lambdas.items(rig, rig.scaled(1_031, 70_001, 300_007), 8);
    return IntStream.of(0, 1, 2, 3, 7, 15, 64, 97, 255, 256, 257, 1_031, 4_096, 12_289, most)
        .filter(length -> length <= most)
        .toArray();
  }

  /** Neither commutative nor associative, so any other tree gives another result. */
  private static long mix(long left, long right) {
    return Long.rotateLeft(left, 7) * 0x9e37_79b9_7f4a_7c15L + (right ^ (right >>> 31));
  }

  private static void mixInto(Stream stream, DeviceArray<Long> x, DeviceArray<Long> result) {
    stream.reduceInto(x.length(), i -> x.get(i) + i, -5L, LambdaReductionRules::mix, result);
  }

  private static void mixPrefixes(Stream stream, DeviceArray<Long> x, DeviceArray<Long> prefixes) {
    stream.scan(x.length(), i -> x.get(i) - i, LambdaReductionRules::mix, prefixes);
  }

  @Rule(value = "LAMBDA-5", needs = KERNELS)
  void reduceIntoIsOneTreeAtEveryLength(Rig rig) {
    assertAsInPlainJava(
        rig,
        trial -> {
          int[] lengths = lengths(rig);
          DeviceArray<Long> results = trial.noise(INT64, lengths.length + 1);
          DeviceArray<Long> x = trial.noise(INT64, lengths[lengths.length - 1]);
          for (int k = 0; k < lengths.length; k++) {
            mixInto(trial.stream(), x.subBuffer(0, lengths[k]), results.subBuffer(k, 1));
          }
        });
  }

  private record Best(float value, long at, int mixed) {}

  /** The term counts its runs, and the array's layout is not the order of the items. */
  @Rule(value = "LAMBDA-5", needs = KERNELS)
  void reduceOfRecordsGoesInRowMajorOrder(Rig rig) {
    assertAsInPlainJava(
        rig,
        trial -> {
          for (int[] size : new int[][] {{0, 3}, {3, 0}, {13, 7}, {2, 521}, {263, 5}}) {
            long columns = size[1];
            DeviceArray<Float> x = trial.noise(FLOAT32, COLUMN_MAJOR, size[0], columns);
            DeviceArray<Integer> runs = trial.noise(INT32, COLUMN_MAJOR, size[0], columns);
            Best best =
                trial.stream()
                    .reduce(
                        size[0],
                        columns,
                        (i, j) -> {
                          runs.set(i, j, runs.get(i, j) + 1);
                          return new Best(x.get(i, j), i * columns + j, runs.get(i, j));
                        },
                        new Best(0, -1, 0),
                        (p, q) -> {
                          Best larger = q.value() > p.value() ? q : p;
                          return new Best(larger.value(), larger.at(), p.mixed() * 31 - q.mixed());
                        });
            trial.result("The best of " + Arrays.toString(size), best);
          }
        });
  }

  @Rule(value = "LAMBDA-5", needs = KERNELS, thorough = true)
  void reduceOfFloatsRoundsAsTheTreeDoes(Rig rig) {
    assertAsInPlainJava(
        rig,
        trial -> {
          for (int n : lengths(rig)) {
            DeviceArray<Float> x = trial.computed(FLOAT32, n, _ -> trial.random().nextFloat(-9, 9));
            float dot = trial.stream().reduce(n, i -> x.get(i) * x.get(n - 1 - i), -0f, Float::sum);
            trial.result("The dot product of " + n, dot);
          }
        });
  }

  @Rule(value = "LAMBDA-5", needs = KERNELS, thorough = true)
  void threeExtentsAndACombinerThatReads(Rig rig) {
    assertAsInPlainJava(
        rig,
        trial -> {
          DeviceArray<Integer> x = trial.noise(INT32, 11, 5, 23).permute(2, 0, 1);
          DeviceArray<Float> weights = trial.computed(FLOAT32, 2, k -> 0.75f - k);
          trial.stream()
              .reduceInto(
                  23,
                  11,
                  5,
                  (i, j, k) -> new ComplexFloat((float) (x.get(i, j, k) % 99), (float) (i - j * k)),
                  new ComplexFloat(0, 0),
                  (p, q) -> p.times(weights.get(0)).plus(q.conjugate().times(weights.get(1))),
                  trial.noise(COMPLEX64, 3).select(0, 1));
        });
  }

  @Rule(value = "LAMBDA-5", needs = KERNELS)
  void scanFoldsAlignedSubtreesAtEveryLength(Rig rig) {
    assertAsInPlainJava(
        rig,
        trial -> {
          for (int n : lengths(rig)) {
            mixPrefixes(trial.stream(), trial.noise(INT64, n), trial.noise(INT64, n));
          }
        });
  }

  @Rule(value = "LAMBDA-5", needs = KERNELS, thorough = true)
  void scanRunsEachTermOnceAndFillsAStridedView(Rig rig) {
    assertAsInPlainJava(rig, trial -> IntStream.of(2, 1_031).forEach(n -> countingScan(trial, n)));
  }

  private static void countingScan(Trial trial, int n) {
    DeviceArray<Integer> runs = trial.noise(INT32, n);
    DeviceArray<Float> x = trial.computed(FLOAT32, n, _ -> trial.random().nextFloat());
    trial.stream()
        .scan(
            n,
            i -> {
              runs.set(i, runs.get(i) + 1);
              return x.get(i);
            },
            Float::sum,
            trial.noise(FLOAT32, n, 3).select(1, 1));
  }

  @Rule(value = "LAMBDA-5", needs = KERNELS)
  void reduceIntoAndScanDoNotWaitButAreOrdered(Rig rig) {
    DeviceArray<Long> x = rig.allocate(INT64, 2);
    DeviceArray<Long> prefixes = rig.allocate(INT64, 2);
    DeviceArray<Long> result = rig.allocate(INT64, 1);
    Stream held = hold(rig, rig.device().computeStream());
    held.fill(x, 9L);
    mixPrefixes(held, x, prefixes);
    mixInto(rig.device().uploadStream(), prefixes, result);
    rig.probe().release();
    assertEquals(mix(9, mix(9, 8) + 1), result.get(0));
  }

  @Rule(value = "LAMBDA-5", needs = KERNELS)
  void unsuitableTargetsAndCombinersAreRefused(Rig rig) {
    DeviceArray<Long> x = rig.noise(DEVICE, INT64, 8).onDevice();
    DeviceArray<Long> y = rig.noise(DEVICE, INT64, 9).onDevice();
    Stream stream = rig.stream();
    Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
    refuses(illegal, () -> mixInto(stream, x, y), 9);
    refuses(illegal, () -> mixInto(stream, x, y.subBuffer(0, 0)));
    refuses(illegal, () -> mixInto(stream, x, y.subBuffer(0, 1).withAccess(READ_ONLY)), READ_ONLY);
    refuses(illegal, () -> mixPrefixes(stream, x, y), 8, 9);
    refuses(illegal, () -> mixPrefixes(stream, x, y.subBuffer(0, 8).reshape(2, 4)));
    refuses(illegal, () -> mixPrefixes(stream, y.subBuffer(0, 8), y.subBuffer(1, 8)));
    refuses(illegal, () -> stream.reduce(-2, i -> i, 0L, Long::sum), -2);
    refuses(
        illegal,
        () ->
            stream.reduce(
                8,
                i -> i,
                0L,
                (p, q) -> {
                  y.set(0, p);
                  return q;
                }),
        "LambdaReductionRules.java:");
    rig.assertMatchesShadow();
  }

  @Rule(value = "LAMBDA-5", needs = KERNELS, thorough = true)
  void reduceAboveThirtyOneBitsOfItems(Rig rig) {
    long found = rig.stream().reduce(BEYOND_INTS, i -> i, 0L, (p, q) -> 2 * p + 3 * q);
    assertEquals(weightedTree(0, BEYOND_INTS), found);
  }

  /** Moving a full subtree of 2^k items along by d adds d times 5^k, so one half gives both. */
  private static long weightedTree(long first, long count) {
    if (count == 1) {
      return first;
    }
    long half = Long.highestOneBit(count - 1);
    long left = weightedTree(first, half);
    long right =
        count == 2 * half
            ? left + half * powerOfFive(Long.numberOfTrailingZeros(half))
            : weightedTree(first + half, count - half);
    return 2 * left + 3 * right;
  }

  private static long powerOfFive(int exponent) {
    return exponent == 0 ? 1 : 5 * powerOfFive(exponent - 1);
  }

  @Rule(value = "LAMBDA-5", needs = KERNELS, thorough = true)
  void scanAboveThirtyOneBitsOfItems(Rig rig) {
    DeviceArray<Byte> prefixes = rig.allocate(INT8, BEYOND_INTS);
    rig.stream().scan(BEYOND_INTS, i -> (byte) (1 + (i >> 31)), (p, q) -> (byte) (p + q), prefixes);
    for (long k = BEYOND_INTS - 1; k >= 0; k -= k > 2 * GIB - 3 ? 1 : 100_000_007) {
      assertEquals((byte) (k + 1 + Math.max(0, k + 1 - 2 * GIB)), prefixes.get(k), "Prefix " + k);
    }
  }

  @Rule(
      value = "LAMBDA-6",
      needs = {KERNELS, FLOAT64_KERNELS})
  void sumOfDoublesIsExactAndRoundsOnce(Rig rig) {
    double max = Double.MAX_VALUE;
    for (double[] terms :
        new double[][] {
          {1, 1e100, 1, -1e100},
          {max, max, -max},
          {max, max},
          {-max, -0x1p970},
          {1, 0x1p-53},
          {1, 0x1p-53, Double.MIN_VALUE},
          {1 + 0x1p-52, 0x1p-53},
          {Double.MIN_NORMAL, -Double.MIN_VALUE},
          {-0.5, 0.5}
        }) {
      assertExact(terms, sum(rig, terms));
    }
    for (int n : lengths(rig)) {
      int few = Math.min(n, 12_289);
      double[] wild =
          DoubleStream.generate(() -> Operands.ofDouble(rig.random(), 0, Operands.PAIRS))
              .filter(Double::isFinite)
              .limit(few)
              .toArray();
      assertExact(wild, sum(rig, wild));
      double[] tame = rig.random().doubles(n, -1, 3).toArray();
      assertExact(tame, sum(rig, tame));
    }
  }

  @Rule(
      value = "LAMBDA-6",
      needs = {KERNELS, FLOAT64_KERNELS})
  void termsThatAreNotFiniteAddAsInIeee(Rig rig) {
    double infinity = Double.POSITIVE_INFINITY;
    for (double[] ends :
        new double[][] {
          {infinity, 1},
          {infinity, infinity},
          {2, -infinity},
          {infinity, -infinity},
          {Double.NaN, 1}
        }) {
      double[] terms = rig.random().doubles(1_031).toArray();
      terms[3] = ends[0];
      terms[1_030] = ends[1];
      ExactSum sum = sum(rig, terms);
      assertEquals(ends[0] + ends[1], sum.doubleValue(), Arrays.toString(ends));
      assertThrows(ArithmeticException.class, sum::toBigDecimal);
    }
  }

  private static ExactSum sum(Rig rig, double[] terms) {
    try (DeviceArray<Double> x = rig.device().allocate(FLOAT64, terms.length)) {
      rig.stream().copy(HostArray.of(terms), x);
      return rig.stream().sum(terms.length, i -> x.get(i));
    }
  }

  @Rule(value = "LAMBDA-6", needs = KERNELS)
  void sumOfFloatsDoesNotDependOnTheSplit(Rig rig) {
    float[] floats = new float[61 * 17];
    double[] terms = new double[floats.length];
    for (int k = 0; k < floats.length; k++) {
      float term = Operands.ofFloat(rig.random(), 0, Operands.PAIRS);
      floats[k] = Float.isFinite(term) ? term : 0;
      terms[k] = floats[k];
    }
    DeviceArray<Float> x = rig.keep(rig.device().copyOf(HostArray.of(floats).reshape(61, 17)));
    ExactSum whole = sum(rig, x);
    assertExact(terms, whole);
    assertEquals(whole, sum(rig, x.slice(1, 0, 6)).plus(sum(rig, x.slice(1, 6, 17))));
    assertEquals(ExactSum.ZERO, sum(rig, x.slice(0, 0, 0)));
  }

  private static ExactSum sum(Rig rig, DeviceArray<Float> x) {
    return rig.stream().sum(x.extent(0), x.extent(1), (i, j) -> x.get(i, j));
  }

  @Rule(value = "LAMBDA-6", needs = KERNELS)
  void sumOfLongsDoesNotOverflow(Rig rig) {
    long[] terms = new long[3 * 5 * 67];
    Arrays.setAll(terms, k -> k % 3 == 0 ? Long.MIN_VALUE : Operands.ofLong(rig.random(), 0, k));
    DeviceArray<Long> x = rig.keep(rig.device().copyOf(HostArray.of(terms).reshape(3, 5, 67)));
    assertExact(
        Arrays.stream(terms).mapToObj(BigDecimal::valueOf).reduce(BigDecimal.ZERO, BigDecimal::add),
        rig.stream().sum(3, 5, 67, (i, j, k) -> x.get(i, j, k)));
  }

  @Rule(value = "LAMBDA-6", needs = KERNELS, thorough = true)
  void sumAboveThirtyOneBitsOfItems(Rig rig) {
    BigDecimal n = BigDecimal.valueOf(BEYOND_INTS);
    BigDecimal indices =
        n.multiply(n.subtract(BigDecimal.ONE)).divideToIntegralValue(BigDecimal.TWO);
    assertExact(
        n.multiply(BigDecimal.valueOf(Long.MAX_VALUE)).subtract(indices),
        rig.stream().sum(BEYOND_INTS, i -> Long.MAX_VALUE - i));
  }

  private static void assertExact(double[] terms, ExactSum sum) {
    assertExact(
        Arrays.stream(terms).mapToObj(BigDecimal::new).reduce(BigDecimal.ZERO, BigDecimal::add),
        sum);
  }

  private static void assertExact(BigDecimal expected, ExactSum sum) {
    assertEquals(expected.doubleValue(), sum.doubleValue());
    assertEquals(0, expected.subtract(sum.toBigDecimal()).signum(), "The sign of the error");
  }
}
