package dev.ferry.system.c;

import static dev.ferry.compiler.ir.Type.BOOL;
import static dev.ferry.compiler.ir.Type.DOUBLE;
import static dev.ferry.compiler.ir.Type.FLOAT;
import static dev.ferry.compiler.ir.Type.INT;
import static dev.ferry.compiler.ir.Type.LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.compiler.ir.Arithmetic;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Instruction.Store;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.system.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every exact operator in C against {@link Arithmetic}, on edge values and random bits. */
class ArithmeticTest {
  private static final int ITEMS = Integer.getInteger("items", Run.times(6_000, 50_000, 400_000));
  private static final List<Type> NUMBERS = List.of(INT, LONG, FLOAT, DOUBLE);
  private static final ArraySlot OPERANDS = new ArraySlot(0, Element.LONG, 2, 1, 3, false);
  private static final ArraySlot RESULTS = new ArraySlot(1, Element.LONG, 2, 1, 7, false);

  /** A column of the item's operands of a type, or a constant. */
  private record Operand(Type type, int column, List<Constant> fixed) {
    int row() {
      return 3 * NUMBERS.indexOf(type) + column;
    }
  }

  private record Step(Operator operator, Type result, List<Operand> operands) {
    boolean usesDouble() {
      return result == DOUBLE || operands.getFirst().type() == DOUBLE;
    }

    boolean dividesIntegers() {
      return result.isInteger() && (operator == Operator.DIVIDE || operator == Operator.REMAINDER);
    }
  }

  @ParameterizedTest
  @EnumSource
  void integersAndFloatsHaveJavasBits(Toolchain toolchain) {
    compare(toolchain, steps().stream().filter(step -> !step.usesDouble()).toList());
  }

  @ParameterizedTest
  @EnumSource
  void doublesHaveJavasBits(Toolchain toolchain) {
    compare(toolchain, steps().stream().filter(Step::usesDouble).toList());
  }

  private static List<Step> steps() {
    List<Step> steps = new ArrayList<>();
    for (Type type : NUMBERS) {
      Operand a = new Operand(type, 0, List.of());
      Operand b = new Operand(type, 1, List.of());
      add(steps, "ADD SUBTRACT MULTIPLY DIVIDE REMAINDER MIN MAX", type, a, b);
      add(steps, "EQUAL LESS LESS_OR_EQUAL", BOOL, a, b);
      add(steps, "NEGATE ABS", type, a);
      NUMBERS.stream().filter(to -> to != type).forEach(to -> add(steps, "CAST", to, a));
      if (type.isInteger()) {
        add(steps, "AND OR XOR", type, a, b);
        add(steps, "BELOW", BOOL, a, b);
        add(steps, "LEADING_ZEROS TRAILING_ZEROS BIT_COUNT", INT, a);
        add(
            steps,
            "SHIFT_LEFT SHIFT_RIGHT SHIFT_RIGHT_UNSIGNED",
            type,
            a,
            new Operand(INT, 1, List.of()));
        add(steps, "DIVIDE REMAINDER", type, a, fixed(new Constant(type, -1)));
        add(steps, "DIVIDE REMAINDER", type, a, fixed(new Constant(type, 7)));
      } else {
        add(steps, "SQRT FLOOR CEIL RINT", type, a);
        add(steps, "FMA", type, a, b, new Operand(type, 2, List.of()));
        // An optimiser that takes liberties takes them here.
        add(steps, "ADD MULTIPLY", type, a, fixed(Constant.zero(type)));
        add(steps, "SUBTRACT DIVIDE", type, a, a);
        add(
            steps,
            "DIVIDE",
            type,
            a,
            fixed(Arithmetic.apply(Operator.CAST, type, List.of(Constant.of(3)))));
      }
      for (Constant edge : Operands.edges(type)) {
        add(steps, "CAST", type, fixed(edge));
      }
    }
    return steps;
  }

  private static Operand fixed(Constant constant) {
    return new Operand(constant.type(), 0, List.of(constant));
  }

  private static void add(List<Step> steps, String operators, Type result, Operand... operands) {
    Stream.of(operators.split(" "))
        .forEach(name -> steps.add(new Step(Operator.valueOf(name), result, List.of(operands))));
  }

  private static void compare(Toolchain toolchain, List<Step> steps) {
    long[] operands = operands();
    long[] results = new long[steps.size() * ITEMS];
    long[] words = {
      ITEMS, 1, 1, 3L * NUMBERS.size(), ITEMS, ITEMS, 1, steps.size(), ITEMS, ITEMS, 1
    };
    assertEquals(-1, toolchain.run(program(steps), words, 1, operands, results).failedLaunch());
    Map<Integer, String> firstWrong = new TreeMap<>();
    for (int at = 0; at < results.length; at++) {
      Step step = steps.get(at / ITEMS);
      List<Constant> given = given(step, operands, at % ITEMS);
      Constant expected = Arithmetic.apply(step.operator(), step.result(), given);
      Constant actual = new Constant(step.result(), results[at]);
      if (!expected.equals(actual) && !(isNaN(expected) && isNaN(actual))) {
        firstWrong.computeIfAbsent(
            at / ITEMS,
            _ ->
                "%s%s should be %s, but is %s".formatted(step.operator(), given, expected, actual));
      }
    }
    assertEquals("", String.join("\n", firstWrong.values()), "seed " + Run.SEED);
  }

  private static boolean isNaN(Constant value) {
    return value.type() == FLOAT
        ? Float.isNaN(value.asFloat())
        : value.type() == DOUBLE && Double.isNaN(value.asDouble());
  }

  private static long[] operands() {
    SplittableRandom random = new SplittableRandom(Run.SEED);
    long[] words = new long[3 * NUMBERS.size() * ITEMS];
    for (Type type : NUMBERS) {
      List<Constant> edges = Operands.edges(type);
      for (int item = 0; item < ITEMS; item++) {
        int row = 3 * NUMBERS.indexOf(type);
        for (Constant operand : Operands.of(type, edges, item, random)) {
          words[row++ * ITEMS + item] = operand.word();
        }
      }
    }
    return words;
  }

  private static List<Constant> given(Step step, long[] operands, int item) {
    List<Constant> given = new ArrayList<>();
    for (Operand operand : step.operands()) {
      given.add(
          operand.fixed().isEmpty()
              ? new Constant(operand.type(), operands[operand.row() * ITEMS + item])
              : operand.fixed().getFirst());
    }
    if (step.dividesIntegers() && given.getLast().word() == 0) {
      given.set(1, new Constant(step.result(), 1));
    }
    return given;
  }

  private static Program program(List<Step> steps) {
    Builder code = new Builder("arithmetic", List.of(LONG));
    Value item = code.parameters().getFirst();
    Map<Integer, Value> loaded = new TreeMap<>();
    long row = 0;
    for (Step step : steps) {
      List<Value> values = new ArrayList<>();
      for (Operand operand : step.operands()) {
        values.add(
            operand.fixed().isEmpty()
                ? loaded.computeIfAbsent(operand.row(), _ -> load(code, operand))
                : operand.fixed().getFirst());
      }
      if (step.dividesIntegers()) {
        Value isZero = code.compute(Operator.EQUAL, values.get(1), Constant.zero(step.result()));
        Value one = new Constant(step.result(), 1);
        values.set(1, code.compute(Operator.SELECT, isZero, one, values.get(1)));
      }
      Value result = unfolded(code, code.compute(step.operator(), step.result(), values));
      code.add(new Store(RESULTS, List.of(Constant.of(row++), item), 0, toWord(code, result)));
    }
    code.end(new Exit.Return(List.of()));
    return new Program(code.finish(List.of()), 0);
  }

  /** Passes a constant to a new block, so that it is printed in its own type. */
  private static Value unfolded(Builder code, Value value) {
    if (!(value instanceof Constant)) {
      return value;
    }
    BasicBlock next = code.newBlock(List.of(value.type()));
    code.jump(next, List.of(value));
    code.moveTo(next);
    return next.parameters().getFirst();
  }

  private static Value load(Builder code, Operand operand) {
    Value row = Constant.of((long) operand.row());
    Value word = code.load(OPERANDS, List.of(row, code.parameters().getFirst()), 0);
    Value bits = operand.type().byteSize() == Long.BYTES ? word : code.cast(word, INT);
    return operand.type().isFloating() ? code.reinterpret(bits, operand.type()) : bits;
  }

  private static Value toWord(Builder code, Value value) {
    return switch (value.type()) {
      case BOOL -> code.compute(Operator.SELECT, value, Constant.of(1L), Constant.of(0L));
      case INT, LONG -> code.cast(value, LONG);
      case FLOAT -> code.cast(code.reinterpret(value, INT), LONG);
      case DOUBLE -> code.reinterpret(value, LONG);
    };
  }
}
