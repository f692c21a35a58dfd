package dev.ferry.benchmarks.kernels;

import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Rig;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;

/** The dot product of normally distributed doubles, in which nearly every addition rounds. */
public final class DotProduct {
  private final Rig rig;
  private final double[] left;
  private final double[] right;

  /** Makes two vectors of {@code n} elements. */
  public DotProduct(Rig rig, int n) {
    this.rig = rig;
    SplittableRandom random = new SplittableRandom();
    left = new double[n];
    right = new double[n];
    Arrays.setAll(left, _ -> random.nextGaussian());
    Arrays.setAll(right, _ -> random.nextGaussian());
  }

  /** Returns it by {@code reduce}, which must give the bits of the fixed tree. */
  public Contender reduce() {
    DeviceArray<Double> x = rig.onDevice(HostArray.of(left));
    DeviceArray<Double> y = rig.onDevice(HostArray.of(right));
    return contender(
        () -> rig.stream().reduce(x.length(), i -> x.get(i) * y.get(i), 0.0, Double::sum),
        () -> tree(0, left.length),
        0);
  }

  /** Returns it by {@code sum}, which must round only once. */
  public Contender sum() {
    DeviceArray<Double> x = rig.onDevice(HostArray.of(left));
    DeviceArray<Double> y = rig.onDevice(HostArray.of(right));
    return contender(
        () -> rig.stream().sum(x.length(), i -> x.get(i) * y.get(i)).doubleValue(), this::exact, 0);
  }

  /**
   * Returns it as a loop over Java arrays, whose order of additions rounds a little differently.
   */
  public Contender serialLoop() {
    double[] x = left;
    double[] y = right;
    DoubleSupplier loop =
        () -> {
          double sum = 0;
          for (int i = 0; i < x.length; i++) {
            sum += x[i] * y[i];
          }
          return sum;
        };
    return contender(loop, () -> tree(0, left.length), 1e-7);
  }

  private double tree(int from, int count) {
    if (count == 1) {
      return left[from] * right[from];
    }
    int half = Integer.highestOneBit(count - 1);
    return tree(from, half) + tree(from + half, count - half);
  }

  private double exact() {
    BigDecimal sum = BigDecimal.ZERO;
    for (int i = 0; i < left.length; i++) {
      sum = sum.add(new BigDecimal(left[i] * right[i]));
    }
    return sum.doubleValue();
  }

  private static Contender contender(DoubleSupplier work, DoubleSupplier right, double tolerance) {
    double[] result = {Double.NaN};
    Runnable check =
        () -> {
          double expected = right.getAsDouble();
          if (Double.isNaN(result[0]) || Math.abs(result[0] - expected) > tolerance) {
            throw new IllegalStateException(
                "Wrong data arrived: the dot product is %s, not %s".formatted(result[0], expected));
          }
        };
    return new Contender(1, () -> result[0] = work.getAsDouble(), check);
  }
}
