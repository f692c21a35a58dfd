package dev.ferry.tck.rules;

import static dev.ferry.Capability.FLOAT64_KERNELS;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rules.Lambdas.assertAsInPlainJava;
import static dev.ferry.tck.rules.Steps.assertWorks;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceMath;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.tck.lambda.Operands;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import java.io.Serializable;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;

/** A kernel's arithmetic and control flow. Each kernel does much, since compiling is dear. */
final class LambdaMeaningRules {
  /** How many items each array of results has, so that one of 12 longs an item stays small. */
  private static int items(Rig rig) {
    return Lambdas.items(rig, Operands.PAIRS + rig.scaled(0, 3_001, 30_001), 12 * 8);
  }

  @Rule(value = "LAMBDA-1", needs = KERNELS)
  void integersWrapShiftAndDivideAsInJava(Rig rig) {
    int n = items(rig);
    assertAsInPlainJava(
        rig,
        trial -> {
          DeviceArray<Integer> a = trial.operand(INT32, 0, n);
          DeviceArray<Integer> b = trial.operand(INT32, 1, n);
          DeviceArray<Long> p = trial.operand(INT64, 0, n);
          DeviceArray<Long> q = trial.operand(INT64, 1, n);
          DeviceArray<Integer> ints = trial.noise(INT32, 16, n);
          DeviceArray<Long> longs = trial.noise(INT64, 12, n);
          trial.stream()
              .forEach(
                  n,
                  i -> {
                    intSteps(a.get(i), b.get(i), ints, i);
                    longSteps(p.get(i), q.get(i), longs, i);
                  });
        });
  }

  private static void intSteps(int a, int b, DeviceArray<Integer> out, long i) {
    out.set(0, i, a + b);
    out.set(1, i, a - b);
    out.set(2, i, a * b);
    out.set(3, i, b == 0 ? 0 : a / b);
    out.set(4, i, b == 0 ? 0 : a % b);
    out.set(5, i, a << b);
    out.set(6, i, a >> b);
    out.set(7, i, a >>> b);
    out.set(8, i, (a & b) ^ (~a | -b));
    out.set(9, i, (byte) a + (short) b + (char) (a + b));
    // A C compiler may take each of these to be always true.
    out.set(10, i, (a + 1 > a ? 1 : 0) + (Math.abs(a) >= 0 ? 2 : 0) + (a * 2 / 2 == a ? 4 : 0));
    out.set(11, i, Math.min(a, b) - Math.max(a, 7));
    out.set(12, i, b == 0 ? 0 : Math.floorMod(a, b) ^ Integer.divideUnsigned(a, b));
    out.set(13, i, Integer.numberOfLeadingZeros(a) * 64 + Integer.numberOfTrailingZeros(a));
    out.set(14, i, Integer.rotateLeft(a, b) + Integer.bitCount(b));
    out.set(15, i, Integer.compareUnsigned(a, b) + a / 8 + b % 4);
  }

  private static void longSteps(long p, long q, DeviceArray<Long> out, long i) {
    out.set(0, i, p + q);
    out.set(1, i, p * q - p);
    out.set(2, i, q == 0 ? 0 : p / q);
    out.set(3, i, q == 0 ? 0 : p % q);
    out.set(4, i, p << q);
    out.set(5, i, p >> q);
    out.set(6, i, p >>> q);
    out.set(7, i, (long) (int) p + (Long.compare(p, q) < 0 ? 1 : 0));
    out.set(8, i, (p + 1 > p ? 1L : 0) + (Math.abs(p) >= 0 ? 2 : 0) + (-p < 0 ? 4 : 0));
    out.set(9, i, Math.multiplyHigh(p, q));
    out.set(10, i, Long.numberOfLeadingZeros(p) * 128L + Long.numberOfTrailingZeros(p));
    out.set(11, i, Long.reverseBytes(p) + Long.bitCount(q));
  }

  @Rule(value = "LAMBDA-1", needs = KERNELS)
  void floatsRoundAndCastAsInJava(Rig rig) {
    int n = items(rig);
    assertAsInPlainJava(
        rig,
        trial -> {
          DeviceArray<Float> x = trial.operand(FLOAT32, 0, n);
          DeviceArray<Float> y = trial.operand(FLOAT32, 1, n);
          DeviceArray<Float> z = trial.operand(FLOAT32, 2, n);
          DeviceArray<Long> whole = trial.operand(INT64, 0, n);
          DeviceArray<Float> floats = trial.noise(FLOAT32, 16, n);
          DeviceArray<Long> longs = trial.noise(INT64, 4, n);
          DeviceArray<ComplexFloat> complex = trial.operand(COMPLEX64, 0, n);
          trial.stream()
              .forEach(
                  n,
                  i -> {
                    float a = x.get(i);
                    float b = y.get(i);
                    floatSteps(a, b, z.get(i), floats, i);
                    floats.set(13, i, (float) whole.get(i).longValue());
                    floats.set(14, i, (float) whole.get(i).intValue());
                    floats.set(15, i, complex.get(i).abs());
                    longs.set(0, i, (long) a);
                    longs.set(1, i, (long) (int) a);
                    longs.set(2, i, (long) Math.round(a));
                    longs.set(3, i, (a < b ? 1L : 0) + (a >= b ? 2 : 0) + (a != b ? 4 : 0));
                    ComplexFloat w = new ComplexFloat(a, b);
                    complex.set(i, complex.get(i).times(w).plus(w.conjugate()).minus(w));
                  });
        });
  }

  private static void floatSteps(float a, float b, float c, DeviceArray<Float> out, long i) {
    out.set(0, i, a + b);
    out.set(1, i, -a - b);
    out.set(2, i, a * b);
    out.set(3, i, a / b);
    out.set(4, i, a % b);
    out.set(5, i, a * b + c);
    out.set(6, i, Math.fma(a, b, c));
    out.set(7, i, (float) Math.sqrt(a));
    out.set(8, i, Math.min(a, b));
    out.set(9, i, Math.max(a, b));
    // A careless compiler folds these, and loses a sign, a NaN or a rounding.
    out.set(10, i, Math.abs(a) * 0f + (b + 0f));
    out.set(11, i, a / 3f);
    out.set(12, i, (a + b) - b);
  }

  @Rule(
      value = "LAMBDA-1",
      needs = {KERNELS, FLOAT64_KERNELS})
  void doublesRoundAndCastAsInJava(Rig rig) {
    int n = items(rig);
    assertAsInPlainJava(
        rig,
        trial -> {
          DeviceArray<Double> x = trial.operand(FLOAT64, 0, n);
          DeviceArray<Double> y = trial.operand(FLOAT64, 1, n);
          DeviceArray<Double> z = trial.operand(FLOAT64, 2, n);
          DeviceArray<Long> longs = trial.operand(INT64, 0, n);
          DeviceArray<Double> doubles = trial.noise(FLOAT64, 12, n);
          DeviceArray<Double> more = trial.noise(FLOAT64, 4, n);
          DeviceArray<ComplexDouble> complex = trial.operand(COMPLEX128, 0, n);
          trial.stream()
              .forEach(
                  n,
                  i -> {
                    double a = x.get(i);
                    double b = y.get(i);
                    doubleSteps(a, b, z.get(i), doubles, i);
                    more.set(0, i, (double) longs.get(i).longValue());
                    more.set(1, i, (double) (int) a);
                    more.set(2, i, (double) (float) a);
                    more.set(3, i, complex.get(i).abs());
                    longs.set(i, (long) a + (a <= b ? 1 : 0) + (a == b ? 2 : 0));
                    ComplexDouble w = new ComplexDouble(a, b);
                    complex.set(i, complex.get(i).times(w).plus(w.conjugate()).minus(w));
                  });
        });
  }

  private static void doubleSteps(double a, double b, double c, DeviceArray<Double> out, long i) {
    out.set(0, i, -a - b);
    out.set(1, i, a * b);
    out.set(2, i, a / b);
    out.set(3, i, a % b);
    out.set(4, i, a * b + c);
    out.set(5, i, Math.fma(a, b, c));
    out.set(6, i, Math.sqrt(a));
    out.set(7, i, Math.min(a, b));
    out.set(8, i, Math.max(a, b));
    out.set(9, i, Math.floor(a));
    out.set(10, i, Math.ceil(a));
    out.set(11, i, Math.rint(a));
  }

  @Rule(
      value = "LAMBDA-1",
      needs = {KERNELS, FLOAT64_KERNELS})
  void mathMeansStrictMath(Rig rig) {
    assertComputes(
        rig, (x, y) -> Math.exp(x) + Math.log(y), (x, y) -> StrictMath.exp(x) + StrictMath.log(y));
  }

  @Rule(
      value = "LAMBDA-1",
      needs = {KERNELS, FLOAT64_KERNELS},
      thorough = true)
  void powersAndSinesAreThoseOfStrictMath(Rig rig) {
    assertComputes(rig, (x, y) -> Math.sin(Math.pow(x, y)), LambdaMeaningRules::strictSineOfPower);
  }

  private static double strictSineOfPower(double x, double y) {
    return StrictMath.sin(StrictMath.pow(x, y));
  }

  private interface Formula extends Serializable {
    double of(double x, double y);
  }

  private static void assertComputes(Rig rig, Formula kernel, DoubleBinaryOperator expected) {
    int n = items(rig);
    double[] xs = operands(rig, 0, n);
    double[] ys = operands(rig, 1, n);
    DeviceArray<Double> x = rig.keep(rig.device().copyOf(HostArray.of(xs)));
    DeviceArray<Double> y = rig.keep(rig.device().copyOf(HostArray.of(ys)));
    rig.stream().forEach(n, i -> x.set(i, kernel.of(x.get(i), y.get(i))));
    double[] found = new double[n];
    rig.stream().copy(x, HostArray.of(found));
    for (int k = 0; k < n; k++) {
      assertEquals(expected.applyAsDouble(xs[k], ys[k]), found[k], xs[k] + " and " + ys[k]);
    }
  }

  private static double[] operands(Rig rig, int position, int n) {
    return IntStream.range(0, n)
        .mapToDouble(item -> Operands.ofDouble(rig.random(), position, item))
        .toArray();
  }

  /** The bits are the device's own, so this only tells one function from another. */
  @Rule(value = "LAMBDA-1", needs = KERNELS, thorough = true)
  void deviceMathIsNearStrictMath(Rig rig) {
    DeviceArray<Float> out = rig.allocate(FLOAT32, 20, 7);
    rig.stream()
        .forEach(
            20,
            i -> {
              float x = (i + 1) / 8f;
              out.set(i, 0, DeviceMath.exp(x));
              out.set(i, 1, DeviceMath.log(x));
              out.set(i, 2, DeviceMath.pow(x, 1.25f));
              out.set(i, 3, DeviceMath.sin(x));
              out.set(i, 4, DeviceMath.cos(x));
              out.set(i, 5, DeviceMath.tanh(x));
              out.set(i, 6, DeviceMath.rsqrt(x));
            });
    for (int i = 0; i < 20; i++) {
      double x = (i + 1) / 8.0;
      double[] expected = {
        Math.exp(x),
        Math.log(x),
        Math.pow(x, 1.25),
        Math.sin(x),
        Math.cos(x),
        Math.tanh(x),
        1 / Math.sqrt(x)
      };
      for (int f = 0; f < expected.length; f++) {
        assertEquals(expected[f], out.get(i, f), 1e-3, "Function " + f + " of " + x);
      }
    }
  }

  @Rule("LAMBDA-1")
  void deviceRefusesWhatItLacksByName(Rig rig) {
    if (rig.info().supports(KERNELS) && rig.info().supports(FLOAT64_KERNELS)) {
      throw Skip.notApplicable("the device lacks neither KERNELS nor FLOAT64_KERNELS");
    }
    Stream stream = rig.stream();
    DeviceArray<Float> x = rig.allocate(FLOAT32, 4);
    Object lacking = rig.info().supports(KERNELS) ? FLOAT64_KERNELS : KERNELS;
    refuses(
        UnsupportedOperationException.class,
        () -> stream.forEach(4, i -> x.set(i, (float) (x.get(i) * 0.1 + 0.3))),
        lacking);
    refuses(UnsupportedOperationException.class, () -> stream.sum(4, i -> x.get(i) * 0.1), lacking);
    assertEquals(0, rig.probe().calls(Call.COMPILE), "Compilations");
    assertWorks(rig);
  }

  private record Range(int low, int high) {
    Range {
      if (low > high) {
        throw new IllegalArgumentException("A range from " + low + " to " + high);
      }
    }

    Range including(int value) {
      return value < low ? new Range(value, high) : value > high ? new Range(low, value) : this;
    }
  }

  private record Summary(Range range, boolean odd, char letter) {}

  private interface Step extends Serializable {
    int apply(int value);
  }

  @Rule(value = "LAMBDA-3", needs = KERNELS)
  void controlFlowHelpersRecordsAndLocalArrays(Rig rig) {
    int n = Lambdas.items(rig, rig.scaled(61, 1_009, 10_007), 4 * 6);
    assertAsInPlainJava(
        rig,
        trial -> {
          DeviceArray<Integer> in = trial.noise(INT32, n, 6);
          DeviceArray<Integer> out = trial.noise(INT32, n, 5);
          int salt = trial.random().nextInt();
          Step inner = value -> value * 31 + salt;
          Step outer = value -> inner.apply(value) ^ Integer.reverse(value);
          Range start = new Range(-5, 5);
          trial.stream()
              .forEach(
                  n,
                  i -> {
                    int[] row = new int[6];
                    for (int k = 0; k < row.length; k++) {
                      row[k] = outer.apply(in.get(i, k));
                    }
                    sort(row);
                    out.set(i, 0, row[Math.floorMod(in.get(i, 0), 6)]);
                    Summary summary = summarise(row, start);
                    Integer boxed = summary.odd() ? summary.range().low() : summary.range().high();
                    out.set(i, 1, boxed + summary.letter());
                    out.set(i, 2, collatzSteps(row[2] & 0xfff));
                    if (row[3] % 5 == 0) {
                      return;
                    }
                    out.set(i, 3, choice(row[3], in.get(i, 1)));
                  });
        });
  }

  private static void sort(int[] row) {
    for (int k = 1; k < row.length; k++) {
      int moved = row[k];
      int at = k;
      while (at > 0 && row[at - 1] > moved) {
        row[at] = row[at - 1];
        at--;
      }
      row[at] = moved;
    }
  }

  private static Summary summarise(int[] row, Range start) {
    Range range = start;
    boolean odd = false;
    rows:
    for (int value : row) {
      for (int bit = 0; bit < 4; bit++) {
        if ((value >> bit & 7) == 7) {
          continue rows;
        } else if ((value >> bit & 31) == 0) {
          break rows;
        }
        odd ^= (value >> bit & 1) == 1;
      }
      range = range.including(value);
    }
    return new Summary(range, odd, (char) ('a' + (row[0] & 15)));
  }

  private static int collatzSteps(int start) {
    int steps = 0;
    long value = start + 1L;
    do {
      value = value % 2 == 0 ? value / 2 : 3 * value + 1;
      steps++;
    } while (value != 1);
    return steps;
  }

  private static int choice(int dense, int sparse) {
    int first =
        switch (dense & 7) {
          case 0, 1 -> sparse;
          case 2 -> -sparse;
          case 4 -> dense >> 3;
          default -> 11;
        };
    return switch (sparse) {
      case Integer.MIN_VALUE, 65_535 -> first + 1;
      case -1, 0, 1 -> first + 2;
      default -> first;
    };
  }
}
