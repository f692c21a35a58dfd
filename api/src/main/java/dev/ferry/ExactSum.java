package dev.ferry;

import static java.util.Objects.requireNonNull;

import java.io.Serial;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A sum of integers, floats or doubles with no rounding, which therefore does not depend on the
 * order of its terms or on how they were split ({@link dev.ferry.spec.Rules#LAMBDA_6 LAMBDA-6}). It
 * is immutable. No method waits.
 */
public final class ExactSum implements Serializable {
  /** The sum of nothing. */
  public static final ExactSum ZERO = new ExactSum(BigInteger.ZERO, 0);

  @Serial private static final long serialVersionUID = 1;

  /** Every finite double is a whole multiple of 2 to this power. */
  private static final int UNIT_EXPONENT = Double.MIN_EXPONENT - (Double.PRECISION - 1);

  /** The sum of the finite terms in units of {@link Double#MIN_VALUE}, if all are finite. */
  private final BigInteger units;

  /** The sum of the terms that are not finite, or 0 if there are none. */
  private final double nonFinite;

  private ExactSum(BigInteger units, double nonFinite) {
    this.units = nonFinite == 0 ? units : BigInteger.ZERO;
    this.nonFinite = nonFinite;
  }

  /** Returns the sum whose only term is {@code term}. */
  public static ExactSum of(long term) {
    return new ExactSum(BigInteger.valueOf(term).shiftLeft(-UNIT_EXPONENT), 0);
  }

  /** Returns the sum whose only term is {@code term}. */
  public static ExactSum of(double term) {
    if (!Double.isFinite(term)) {
      return new ExactSum(BigInteger.ZERO, term);
    }
    int exponent = Math.max(Math.getExponent(term), Double.MIN_EXPONENT) - (Double.PRECISION - 1);
    long significand = (long) Math.scalb(term, -exponent);
    return new ExactSum(BigInteger.valueOf(significand).shiftLeft(exponent - UNIT_EXPONENT), 0);
  }

  /**
   * Returns the sum that is {@code units} times {@link Double#MIN_VALUE}. With {@link #units()},
   * this stores or sends a finite sum without loss.
   */
  public static ExactSum ofUnits(BigInteger units) {
    return new ExactSum(requireNonNull(units, "units"), 0);
  }

  /** Returns the sum of the terms of both. */
  public ExactSum plus(ExactSum other) {
    return new ExactSum(units.add(other.units), nonFinite + other.nonFinite);
  }

  /** Returns whether no term was NaN or infinite. A finite sum may still overflow a double. */
  public boolean isFinite() {
    return nonFinite == 0;
  }

  /**
   * Returns the nearest double, or the even one of two that are as near. An exact zero is positive.
   * If terms were NaN or infinite, it returns what adding those terms gives.
   */
  public double doubleValue() {
    if (!isFinite()) {
      return Double.isNaN(nonFinite) ? Double.NaN : nonFinite;
    }
    // The cast rounds 62 bits, of which the last stands for all that were dropped. A sum that is
    // short enough to be subnormal is not rounded at all.
    BigInteger magnitude = units.abs();
    int dropped = Math.max(0, magnitude.bitLength() - 62);
    long kept = magnitude.shiftRight(dropped).longValue();
    kept |= dropped > 0 && magnitude.getLowestSetBit() < dropped ? 1 : 0;
    return Math.scalb((double) (units.signum() * kept), dropped + UNIT_EXPONENT);
  }

  /**
   * Returns the sum itself, with no zero at the end of its fraction.
   *
   * @throws ArithmeticException if a term was NaN or infinite
   */
  public BigDecimal toBigDecimal() {
    int twos = units().signum() == 0 ? -UNIT_EXPONENT : units.getLowestSetBit();
    int scale = Math.max(0, -UNIT_EXPONENT - twos);
    BigInteger odd = units.shiftRight(-UNIT_EXPONENT - scale);
    return new BigDecimal(odd.multiply(BigInteger.valueOf(5).pow(scale)), scale);
  }

  /**
   * Returns the sum divided by {@link Double#MIN_VALUE}, which is a whole number.
   *
   * @throws ArithmeticException if a term was NaN or infinite
   */
  public BigInteger units() {
    if (!isFinite()) {
      throw new ArithmeticException("The sum is " + nonFinite + ", because a term was not finite");
    }
    return units;
  }

  /** Returns whether {@code other} is a sum with exactly the same value. NaN equals NaN. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ExactSum sum
        && units.equals(sum.units)
        && Double.compare(nonFinite, sum.nonFinite) == 0;
  }

  @Override
  public int hashCode() {
    return Objects.hash(units, nonFinite);
  }

  /** Returns {@link #doubleValue()} as text. */
  @Override
  public String toString() {
    return Double.toString(doubleValue());
  }
}
