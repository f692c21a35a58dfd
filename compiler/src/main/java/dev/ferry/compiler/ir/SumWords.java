package dev.ferry.compiler.ir;

import dev.ferry.ExactSum;
import java.math.BigInteger;

/**
 * How a launch leaves an exact sum: one wide fixed-point number, whose digits are held in longs so
 * that carries can wait. After the digits come counts of the terms that are not finite.
 */
public final class SumWords {
  /** The bits in a digit. */
  public static final int DIGIT_BITS = 32;

  private static final double[] NON_FINITE = {
    Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN
  };

  private SumWords() {}

  /** Returns how many words of the workspace a sum takes. They must be zero before it starts. */
  public static int countFor(Type type) {
    return firstCounter(type) + NON_FINITE.length;
  }

  /** Returns the word that counts positive infinities. Negative ones and NaNs come next. */
  public static int firstCounter(Type type) {
    return type == Type.DOUBLE ? 68 : type == Type.FLOAT ? 11 : 4;
  }

  /** Returns the word of a sum of doubles that counts a term which is not finite. */
  public static int counterOf(double term) {
    int kind = Double.isNaN(term) ? 2 : term < 0 ? 1 : 0;
    return firstCounter(Type.DOUBLE) + kind;
  }

  /** Returns the sum that a launch left in these words, whose number tells the type. */
  public static ExactSum read(long[] words) {
    int count = words.length - NON_FINITE.length;
    BigInteger total = BigInteger.ZERO;
    for (int i = 0; i < count; i++) {
      if (words[i] != 0) {
        total = total.add(BigInteger.valueOf(words[i]).shiftLeft(i * DIGIT_BITS));
      }
    }
    double unit =
        words.length == countFor(Type.DOUBLE)
            ? Double.MIN_VALUE
            : words.length == countFor(Type.FLOAT) ? Float.MIN_VALUE : 1;
    ExactSum sum = ExactSum.ofUnits(total.multiply(ExactSum.of(unit).units()));
    for (int i = 0; i < NON_FINITE.length; i++) {
      sum = words[count + i] == 0 ? sum : sum.plus(ExactSum.of(NON_FINITE[i]));
    }
    return sum;
  }
}
