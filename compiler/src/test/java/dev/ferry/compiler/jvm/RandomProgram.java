package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.BELOW;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.LESS_OR_EQUAL;
import static dev.ferry.compiler.ir.Operator.MAX;
import static dev.ferry.compiler.ir.Operator.MIN;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static dev.ferry.compiler.ir.Operator.SELECT;
import static dev.ferry.compiler.ir.Operator.SHIFT_RIGHT;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A seeded program with no race that is likely to run in vectors. Its numbers are small, or close
 * to where they wrap, so that neighbouring items often disagree.
 */
final class RandomProgram {
  private static final int ROWS = 6;
  private static final int COLUMNS = 45;
  private static final List<Type> TYPES = List.of(Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE);

  final Launch launch = new Launch(ROWS, COLUMNS);
  final List<ArraySlot> targets = new ArrayList<>();
  final Program program;

  private final Builder code = launch.code;
  private final Value row = launch.item.get(0);
  private final Value column = launch.item.get(1);
  private final List<Value> scope = new ArrayList<>(List.of(row, column, column));
  private final List<ArraySlot> sources = new ArrayList<>();
  private final Random random;

  RandomProgram(long seed) {
    random = new Random(seed * 0x9e3779b97f4a7c15L);
    sources.add(noise());
    for (int stores = 1 + random.nextInt(2); stores > 0; stores--) {
      ArraySlot target = noise();
      Value value = code.cast(value(type(), 3), target.element().type());
      if (random.nextInt(3) == 0) {
        value = code.compute(ADD, value, launch.load(target, row, column));
      }
      launch.store(target, value, row, column);
      targets.add(target);
    }
    program = launch.finish();
  }

  private ArraySlot noise() {
    ArraySlot array = launch.array(Element.values()[random.nextInt(6)], ROWS, COLUMNS);
    for (int k = 0; k < ROWS * COLUMNS; k++) {
      launch.set(array, k, number(array.element().type(), random.nextInt(60) - 10).word());
    }
    return array;
  }

  private static Constant number(Type type, long value) {
    return switch (type) {
      case FLOAT -> Constant.of(value / 2f);
      case DOUBLE -> Constant.of(value / 2.0);
      case INT -> Constant.of((int) value);
      default -> Constant.of(value);
    };
  }

  private <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Type type() {
    return oneOf(TYPES);
  }

  private Constant constant(Type type) {
    long edge = oneOf(List.of(0L, 0L, 0L, 1L << 31, Long.MIN_VALUE));
    return number(type, edge + random.nextInt(70) - 35);
  }

  private Value value(Type type, int depth) {
    int choice = depth == 0 ? random.nextInt(4) : 3 + random.nextInt(11);
    return switch (choice) {
      case 0, 1 -> code.cast(oneOf(scope), type);
      case 2 -> random.nextBoolean() ? constant(type) : launch.input(constant(type));
      case 3 -> code.cast(load(), type);
      case 4 -> code.cast(value(type(), depth - 1), type);
      case 5 -> code.compute(SELECT, condition(depth), value(type, depth - 1), value(type, 0));
      case 6 -> branch(type, depth);
      case 7, 8 -> loop(type, depth);
      case 9 -> linear(type);
      case 10 ->
          type.isInteger()
              ? code.compute(SHIFT_RIGHT, value(type, depth - 1), value(Type.INT, 0))
              : code.cast(linear(Type.LONG), type);
      default -> {
        Operator operator = oneOf(List.of(ADD, SUBTRACT, MULTIPLY, MIN, MAX));
        yield code.compute(operator, value(type, depth - 1), value(type, depth - 1));
      }
    };
  }

  private Value linear(Type type) {
    Type first = oneOf(List.of(Type.INT, type));
    Value slope = number(first, oneOf(List.of(1, 1, -1, 3)));
    Value scaled = code.compute(MULTIPLY, code.cast(column, first), slope);
    return code.cast(code.compute(ADD, scaled, launch.input(constant(first))), type);
  }

  private Value load() {
    Value shift = launch.input(Constant.of(random.nextLong(-2, 3)));
    Value index = random.nextInt(5) == 0 ? row : code.compute(ADD, column, shift);
    if (random.nextInt(8) == 0) {
      Value inRange = code.compute(BELOW, index, Constant.of((long) COLUMNS));
      code.check(inRange, new Launch.Named("index " + code.size()), List.of(index));
    } else {
      index = code.compute(MAX, Constant.of(0L), index);
      index = code.compute(MIN, index, Constant.of(COLUMNS - 1L));
    }
    return launch.load(oneOf(sources), random.nextBoolean() ? row : Constant.of(1L), index);
  }

  private Value condition(int depth) {
    Type type = type();
    Operator operator = oneOf(List.of(EQUAL, LESS, LESS_OR_EQUAL, type.isInteger() ? BELOW : LESS));
    Value first = random.nextBoolean() ? linear(type) : value(type, depth - 1);
    return code.compute(operator, first, random.nextInt(4) == 0 ? linear(type) : value(type, 0));
  }

  private Value branch(Type type, int depth) {
    BasicBlock join = code.newBlock(List.of(type));
    BasicBlock otherwise = code.branch(condition(depth));
    code.jump(join, List.of(value(type, depth - 1)));
    code.moveTo(otherwise);
    code.jump(join, List.of(value(type, depth - 1)));
    code.moveTo(join);
    return join.parameters().getFirst();
  }

  private Value loop(Type type, int depth) {
    Value rounds = random.nextInt(5) == 0 ? oneOf(launch.item) : launch.input(Constant.of(3L));
    BasicBlock header = code.newBlock(List.of(Type.LONG, type));
    code.jump(header, List.of(Constant.of(0L), value(type, 0)));
    code.moveTo(header);
    Value round = header.parameters().get(0);
    Value sum = header.parameters().get(1);
    BasicBlock done = code.branch(code.compute(LESS, round, rounds));
    scope.add(round);
    Value next = code.compute(ADD, sum, value(type, depth - 1));
    scope.removeLast();
    code.jump(header, List.of(code.compute(ADD, round, Constant.of(1L)), next));
    code.moveTo(done);
    return sum;
  }
}
