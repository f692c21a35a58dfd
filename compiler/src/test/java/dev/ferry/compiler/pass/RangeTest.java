package dev.ferry.compiler.pass;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.compiler.ir.Arithmetic;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An operator's range holds every result, since one that missed any would prove a bad index. */
class RangeTest {
  private final RandomGenerator random = new SplittableRandom(1);

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.MATCH_NONE,
      names = {"DEVICE_.*", "SQRT|FMA|FLOOR|CEIL|RINT|REINTERPRET"})
  void resultsOfMembersLieInTheRange(Operator operator) {
    for (int round = 0; round < 10_000; round++) {
      Compute compute = instruction(operator, round % 2 == 0 ? Type.INT : Type.LONG);
      List<Range> ranges = compute.operands().stream().map(it -> range(it.type())).toList();
      Range claimed = Range.apply(compute, ranges);
      for (int sample = 0; sample < 6; sample++) {
        List<Constant> members = new ArrayList<>();
        for (Value operand : compute.operands()) {
          members.add(new Constant(operand.type(), member(ranges.get(members.size()))));
        }
        boolean divides = operator == Operator.DIVIDE || operator == Operator.REMAINDER;
        if (!divides || members.getLast().word() != 0) {
          long result = Arithmetic.apply(operator, compute.result().type(), members).word();
          assertTrue(
              claimed.contains(Range.of(result)),
              () ->
                  "%s of %s gave %s, but %s gives %s"
                      .formatted(operator, ranges, claimed, members, result));
        }
      }
    }
  }

  private static Compute instruction(Operator operator, Type type) {
    List<Type> resultThenOperands =
        switch (operator) {
          case NEGATE, ABS -> List.of(type, type);
          case NOT -> List.of(Type.BOOL, Type.BOOL);
          case CAST -> List.of(type == Type.INT ? Type.LONG : Type.INT, type);
          case LEADING_ZEROS, TRAILING_ZEROS, BIT_COUNT -> List.of(Type.INT, type);
          case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> List.of(type, type, Type.INT);
          case EQUAL, LESS, LESS_OR_EQUAL, BELOW -> List.of(Type.BOOL, type, type);
          case SELECT -> List.of(type, Type.BOOL, type, type);
          default -> List.of(type, type, type);
        };
    return new Compute(
        new Variable(resultThenOperands.getFirst(), 0),
        operator,
        resultThenOperands.stream().skip(1).<Value>map(it -> new Variable(it, 1)).toList());
  }

  private Range range(Type type) {
    long one = end(type);
    long other = random.nextInt(4) == 0 ? one : end(type);
    return new Range(Math.min(one, other), Math.max(one, other));
  }

  /** Returns a small number, or one near a power of two, which may be where the type wraps. */
  private long end(Type type) {
    int bits = 8 * type.byteSize();
    long power = 1L << (random.nextBoolean() ? bits - 1 : random.nextInt(bits));
    long value =
        random.nextBoolean()
            ? random.nextInt(-9, 70)
            : (random.nextBoolean() ? power : -power) + random.nextInt(-2, 3);
    return type == Type.BOOL ? value & 1 : type == Type.INT ? (int) value : value;
  }

  private long member(Range range) {
    return switch (range.isSingle() ? 0 : random.nextInt(4)) {
      case 0 -> range.low();
      case 1 -> range.high();
      case 2 -> Math.clamp(random.nextInt(-2, 3), range.low(), range.high());
      default -> random.nextLong(range.low(), range.high());
    };
  }
}
