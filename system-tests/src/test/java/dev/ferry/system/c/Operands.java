package dev.ferry.system.c;

import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Three operands for each item: every pair of edge values, and then random ones. */
final class Operands {
  private static final long[] INTEGER_EDGES = {
    0,
    1,
    2,
    3,
    31,
    32,
    33,
    63,
    64,
    (1 << 24) + 1,
    Integer.MAX_VALUE,
    1L << 31,
    (1L << 32) - 1,
    (1L << 53) + 1,
    (1L << 62) + (1L << 38) + 1,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };
  private static final double[] FLOATING_EDGES = {
    0,
    0.5,
    1,
    1.5,
    2.5,
    3,
    0x1p-100,
    0x1p-150,
    0x1.8p-149,
    0x1.fffffcp-127,
    0x1.fffffep-127,
    0x1.fffffep-1,
    0x1p31,
    0x1p63,
    Float.MIN_VALUE,
    Float.MIN_NORMAL,
    Float.MAX_VALUE,
    Double.MIN_VALUE,
    Double.MIN_NORMAL,
    Double.MAX_VALUE,
    Double.POSITIVE_INFINITY,
    Double.NaN
  };

  private Operands() {}

  /** Returns the edge values of a type, with both signs. */
  static List<Constant> edges(Type type) {
    List<Constant> edges = new ArrayList<>();
    for (int sign : new int[] {1, -1}) {
      if (type.isInteger()) {
        Arrays.stream(INTEGER_EDGES).forEach(edge -> edges.add(ofBits(type, sign * edge)));
      } else {
        Arrays.stream(FLOATING_EDGES).forEach(edge -> edges.add(ofNumber(type, sign * edge)));
      }
    }
    return edges.stream().distinct().toList();
  }

  /** Returns the operands of one item. */
  static List<Constant> of(Type type, List<Constant> edges, int item, SplittableRandom random) {
    int count = edges.size();
    if (item < count * count) {
      return List.of(
          edges.get(item / count), edges.get(item % count), edges.get(random.nextInt(count)));
    }
    Constant a = random(type, random);
    Constant b = random(type, random);
    Constant c = random(type, random);
    if (type.isFloating() && random.nextInt(3) == 0) {
      // A fused sum that nearly cancels shows all the bits of the product.
      double product = type == Type.FLOAT ? a.asFloat() * b.asFloat() : a.asDouble() * b.asDouble();
      c = ofBits(type, ofNumber(type, -product).word() + random.nextInt(-2, 3));
    }
    return List.of(a, b, c);
  }

  /** Few digits make ties, and the three scales make results that are subnormal or whole. */
  private static Constant random(Type type, SplittableRandom random) {
    long bits = random.nextLong();
    if (random.nextInt(4) == 0) {
      return ofBits(type, bits);
    } else if (type.isInteger()) {
      return ofBits(type, bits >> random.nextInt(64) << random.nextInt(32));
    }
    int least = type == Type.FLOAT || random.nextBoolean() ? -126 : -1022;
    int exponent = least * random.nextInt(3) / 2 + random.nextInt(-26, 34);
    long digits = random.nextBoolean() ? bits : bits & -1L << random.nextInt(44, 64);
    return ofNumber(type, Math.scalb((double) digits, exponent - 63));
  }

  static Constant ofBits(Type type, long bits) {
    return new Constant(type, type.byteSize() == Long.BYTES ? bits : (int) bits);
  }

  private static Constant ofNumber(Type type, double number) {
    return type == Type.FLOAT ? Constant.of((float) number) : Constant.of(number);
  }
}
