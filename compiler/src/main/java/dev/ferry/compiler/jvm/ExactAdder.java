package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.ir.SumWords.DIGIT_BITS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.compiler.ir.SumWords;
import dev.ferry.compiler.ir.Type;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Adds doubles exactly, into {@link SumWords}. It is plain Java and not printed code, so that the
 * JIT compiles it once for all sums.
 *
 * <p>A block is added in floating-point steps that HotSpot makes into vector code. Adding and
 * subtracting a <i>pivot</i>, a power of two above twice the terms' total size, splits each term
 * exactly into a coarse part and a remainder. The coarse parts add up with no rounding in any
 * order, and the remainders are split again.
 */
final class ExactAdder {
  static final int BLOCK = 2048;

  /** A loop takes a term from each half: with more terms, HotSpot makes no vector code of it. */
  private static final int HALF = BLOCK / 2;

  /** Fewer terms than this are quicker to add one by one. */
  private static final int FEW = BLOCK / 8;

  /** A round takes about 80 bits from the block. What is left after so many is added one by one. */
  private static final int MAX_ROUNDS = 3;

  /** A block of a smaller size has a finite pivot. */
  private static final double MAX_SIZE = 0x1p1020;

  /** A remainder is at most 2^-53 of its pivot, so this gives a pivot for a block of them. */
  private static final double NEXT_PIVOT = 2 * BLOCK * 0x1p-53;

  private static final int FRACTION_BITS = Double.PRECISION - 1;
  private static final int TOP_EXPONENT = 0x7ff;

  private final double[] parts = new double[HALF];
  private final long[] words = new long[SumWords.countFor(Type.DOUBLE)];

  /** Adds the first {@code count} terms of a block, which it overwrites. */
  void addAll(double[] block, int count) {
    if (count >= FEW) {
      Arrays.fill(block, count, BLOCK, 0);
      for (int round = 0; round <= MAX_ROUNDS; round++) {
        double size = sizeOf(block);
        if (size == 0) {
          return;
        } else if (round == MAX_ROUNDS || !(size < MAX_SIZE)) {
          break;
        }
        double pivot = Math.scalb(4.0, Math.getExponent(size));
        add(split(block, pivot));
        add(split(block, pivot * NEXT_PIVOT));
      }
    }
    for (int i = 0; i < count; i++) {
      add(block[i]);
    }
  }

  private double sizeOf(double[] block) {
    for (int i = 0; i < HALF; i++) {
      parts[i] = Math.abs(block[i]) + Math.abs(block[i + HALF]);
    }
    return totalOfParts();
  }

  /** Leaves the remainders in the block, and returns the sum of the coarse parts. */
  private double split(double[] block, double pivot) {
    for (int i = 0; i < HALF; i++) {
      parts[i] = split(block, i, pivot) + split(block, i + HALF, pivot);
    }
    return totalOfParts();
  }

  private static double split(double[] block, int index, double pivot) {
    double term = block[index];
    double coarse = (term + pivot) - pivot;
    block[index] = term - coarse;
    return coarse;
  }

  /** No compiler may reorder a floating-point sum, so this adds distant parts side by side. */
  private double totalOfParts() {
    for (int i = 0; i < HALF / 4; i++) {
      parts[i] = sumOfFour(i, HALF / 4);
    }
    for (int i = 0; i < HALF / 16; i++) {
      parts[i] = sumOfFour(i, HALF / 16);
    }
    double total = 0;
    for (int i = 0; i < HALF / 64; i++) {
      total += sumOfFour(i, HALF / 64);
    }
    return total;
  }

  private double sumOfFour(int first, int step) {
    return (parts[first] + parts[first + step])
        + (parts[first + 2 * step] + parts[first + 3 * step]);
  }

  /** Adds one term. It adds at most 2^32 to a word, so 2^30 of them need no carry. */
  void add(double term) {
    long bits = Double.doubleToRawLongBits(term);
    int exponent = (int) (bits >>> FRACTION_BITS) & TOP_EXPONENT;
    if (exponent == TOP_EXPONENT) {
      words[SumWords.counterOf(term)]++;
      return;
    }
    long magnitude =
        (bits & ((1L << FRACTION_BITS) - 1)) | (exponent == 0 ? 0 : 1L << FRACTION_BITS);
    long significand = bits < 0 ? -magnitude : magnitude;
    int place = Math.max(exponent - 1, 0);
    int digit = place / DIGIT_BITS;
    int shift = place % DIGIT_BITS;
    long rest = significand >> (DIGIT_BITS - shift);
    words[digit] += Integer.toUnsignedLong((int) (significand << shift));
    words[digit + 1] += Integer.toUnsignedLong((int) rest);
    words[digit + 2] += rest >> DIGIT_BITS;
  }

  /** Adds the sum to the words of {@code total}, whatever other threads add, and starts at 0. */
  void moveTo(MemorySegment total) {
    long carry = 0;
    for (int i = 0; i < words.length; i++) {
      long whole = words[i] + carry;
      int digit = (int) whole;
      carry = (whole - digit) >> DIGIT_BITS;
      words[i] = 0;
      if (digit != 0) {
        JAVA_LONG.varHandle().getAndAdd(total, (long) i * Long.BYTES, (long) digit);
      }
    }
  }

  /** Returns the size of the words. */
  long byteSize() {
    return (long) words.length * Long.BYTES;
  }
}
