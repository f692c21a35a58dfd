package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.ir.Operator.CAST;
import static dev.ferry.compiler.ir.Operator.DEVICE_RSQRT;
import static dev.ferry.compiler.ir.Operator.DIVIDE;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.REMAINDER;
import static dev.ferry.compiler.ir.Operator.SELECT;
import static java.util.Collections.nCopies;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.ferry.compiler.ir.Arithmetic;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every operator against {@link Arithmetic}, on all pairs of edge values and on random bits. */
class OperatorsTest {
  private static final int ITEMS = 1024;
  private static final List<Type> NUMBERS = List.of(Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE);

  private record Case(Operator operator, Type result, List<Type> operands) {}

  private static List<Case> casesOf(Type type) {
    List<Case> cases = new ArrayList<>();
    for (Operator operator : Operator.values()) {
      List<Type> one = List.of(type);
      List<Type> two = List.of(type, type);
      boolean whole = type.isInteger();
      boolean isBool = type == Type.BOOL;
      Case found =
          switch (operator) {
            case AND, OR, XOR -> whole || isBool ? new Case(operator, type, two) : null;
            case NOT -> isBool ? new Case(operator, type, one) : null;
            case Operator _ when isBool -> null;
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, MIN, MAX ->
                new Case(operator, type, two);
            case NEGATE, ABS -> new Case(operator, type, one);
            case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED ->
                whole ? new Case(operator, type, List.of(type, Type.INT)) : null;
            case EQUAL, LESS, LESS_OR_EQUAL -> new Case(operator, Type.BOOL, two);
            case BELOW -> whole ? new Case(operator, Type.BOOL, two) : null;
            case SELECT -> new Case(operator, type, List.of(Type.BOOL, type, type));
            case REINTERPRET -> new Case(operator, NUMBERS.get(NUMBERS.indexOf(type) ^ 2), one);
            case LEADING_ZEROS, TRAILING_ZEROS, BIT_COUNT ->
                whole ? new Case(operator, Type.INT, one) : null;
            case CAST -> null;
            case FMA -> whole ? null : new Case(operator, type, nCopies(3, type));
            case DEVICE_POW -> whole ? null : new Case(operator, type, two);
            default -> whole ? null : new Case(operator, type, one);
          };
      if (found != null) {
        cases.add(found);
      }
    }
    for (Type target : NUMBERS) {
      if (type != Type.BOOL && target != type) {
        cases.add(new Case(CAST, target, List.of(type)));
      }
    }
    return cases;
  }

  private static long[] edgesOf(Type type) {
    LongStream whole =
        LongStream.of(
            0,
            1,
            -1,
            2,
            31,
            32,
            33,
            63,
            64,
            -7,
            Integer.MIN_VALUE,
            Integer.MAX_VALUE,
            (1 << 24) + 1,
            Long.MIN_VALUE,
            Long.MAX_VALUE,
            (1L << 60) + (1L << 36) + 1);
    DoubleStream floating =
        DoubleStream.of(
            0,
            -0.0,
            1,
            -1,
            0.5,
            -0.5,
            1.5,
            2.5,
            0.5 - 0x1p23,
            0x1p23 + 1,
            0x1p52 - 0.5,
            0x1p52 + 1,
            0x1p31,
            -0x1p31,
            0x1p63,
            -0x1p63,
            Float.MIN_VALUE,
            Float.MAX_VALUE,
            Double.MIN_VALUE,
            Double.MAX_VALUE,
            Double.NaN,
            Double.POSITIVE_INFINITY,
            Double.NEGATIVE_INFINITY);
    return switch (type) {
      case BOOL -> new long[] {0, 1};
      case INT -> whole.map(word -> (int) word).toArray();
      case LONG -> whole.toArray();
      case FLOAT -> floating.mapToLong(x -> Constant.of((float) x).word()).toArray();
      case DOUBLE -> floating.mapToLong(Double::doubleToRawLongBits).toArray();
    };
  }

  @ParameterizedTest
  @EnumSource
  void oneAtATime(Type type) {
    for (Case tested : casesOf(type)) {
      check(tested, _ -> {});
    }
  }

  @ParameterizedTest
  @EnumSource
  void inVectors(Type type) {
    Launch.assumeVectors();
    for (Case tested : casesOf(type)) {
      if (hasVectors(tested, type)) {
        check(tested, host -> assertEquals(2, host.addVectors().length, tested::toString));
      }
    }
  }

  private static boolean hasVectors(Case tested, Type type) {
    return switch (tested.operator()) {
      case DIVIDE -> type.isFloating();
      case CAST ->
          type.isInteger() == tested.result().isInteger()
              || (type != Type.LONG && tested.result() != Type.LONG);
      case REMAINDER, LEADING_ZEROS, TRAILING_ZEROS, BIT_COUNT -> false;
      default -> tested.operator().isExact() || tested.operator() == DEVICE_RSQRT;
    };
  }

  private static void check(Case tested, Consumer<HostProgram> prepare) {
    Launch launch = new Launch(ITEMS);
    Value i = launch.item.getFirst();
    Random random = new Random(tested.operator().ordinal());
    List<ArraySlot> sources = new ArrayList<>();
    List<Value> operands = new ArrayList<>();
    int period = 1;
    for (Type type : tested.operands()) {
      ArraySlot source = launch.array(Launch.elementOf(type), ITEMS);
      long[] edges = edgesOf(type);
      boolean divides = tested.operator() == DIVIDE || tested.operator() == REMAINDER;
      for (int k = 0; k < ITEMS; k++) {
        long noise = type == Type.BOOL ? random.nextInt(2) : random.nextLong();
        long word = k < 3 * ITEMS / 4 ? edges[k / period % edges.length] : noise;
        launch.set(source, k, divides && type.isInteger() && period > 1 && word == 0 ? 3 : word);
      }
      period *= edges.length;
      Value value = launch.load(source, i);
      sources.add(source);
      operands.add(type == Type.BOOL ? launch.code.compute(LESS, Constant.of(0), value) : value);
    }
    Value result = launch.code.compute(tested.operator(), tested.result(), operands);
    if (tested.result() == Type.BOOL) {
      result = launch.code.compute(SELECT, result, Constant.of(1), Constant.of(0));
    }
    ArraySlot target = launch.array(Launch.elementOf(tested.result()), ITEMS);
    launch.store(target, result, i);

    HostProgram host = HostProgram.of(launch.finish(), Launch.MEMORY);
    prepare.accept(host);

    assertNull(launch.run(host));

    for (int k = 0; k < ITEMS; k++) {
      List<Constant> given = new ArrayList<>();
      for (ArraySlot source : sources) {
        given.add(new Constant(tested.operands().get(given.size()), launch.get(source, k)));
      }
      compare(tested, given, new Constant(tested.result(), launch.get(target, k)));
    }
  }

  private static void compare(Case tested, List<Constant> given, Constant actual) {
    if (tested.operator().isExact()) {
      Constant expected = Arithmetic.apply(tested.operator(), tested.result(), given);
      if (actual.type().isFloating()) {
        assertEquals(widen(expected), widen(actual), () -> tested + " of " + given);
      } else {
        assertEquals(expected.word(), actual.word(), () -> tested + " of " + given);
      }
      return;
    }
    double x = widen(given.getFirst());
    double exact =
        switch (tested.operator()) {
          case DEVICE_EXP -> StrictMath.exp(x);
          case DEVICE_LOG -> StrictMath.log(x);
          case DEVICE_POW -> StrictMath.pow(x, widen(given.getLast()));
          case DEVICE_SIN -> StrictMath.sin(x);
          case DEVICE_COS -> StrictMath.cos(x);
          case DEVICE_TANH -> StrictMath.tanh(x);
          default -> 1 / Math.sqrt(x);
        };
    boolean isFloat = actual.type() == Type.FLOAT;
    double expected = isFloat ? (float) exact : exact;
    double ulp = isFloat ? Math.ulp((float) exact) : Math.ulp(exact);
    assertEquals(
        expected, widen(actual), Double.isFinite(ulp) ? 4 * ulp : 0, () -> tested + " of " + given);
  }

  private static double widen(Constant floating) {
    return floating.type() == Type.FLOAT ? floating.asFloat() : floating.asDouble();
  }
}
