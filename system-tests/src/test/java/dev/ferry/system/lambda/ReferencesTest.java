package dev.ferry.system.lambda;

import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.Combiner;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Term1;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.lambda.Trial;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

/**
 * References that depend on the way an item came, which the front end must make vanish (LAMBDA-3).
 * What is left is plain arithmetic, so cpu stands for every backend.
 */
class ReferencesTest {
  private static final int ITEMS = 301;

  private sealed interface Shape {}

  private record Dot() implements Shape {}

  private record Line(long length) implements Shape {}

  private record Box(Line width, Long height) implements Shape {}

  private record Buffers(DeviceArray<Long> front, DeviceArray<Long> back, long[] scratch) {}

  private record Mixed(boolean odd, char letter, byte low, Line line, Double real) {}

  private static void assertAsInPlainJava(Consumer<Trial> steps) {
    try (Device device = Devices.open(Target.CPU)) {
      Trial.compare(device, Run.SEED, steps);
    }
  }

  private static Consumer<Trial> mapping(Term1<Long> function) {
    return trial -> {
      DeviceArray<Long> x = trial.operand(INT64, 0, ITEMS);
      trial.stream().forEach(ITEMS, i -> x.set(i, function.at(x.get(i))));
    };
  }

  private static long[] digits(long value) {
    long[] digits = new long[3];
    digits[(int) (value & 1)] += value;
    digits[2] += value >> 8;
    return digits;
  }

  @Test
  void eachNewArrayIsItsOwnAndStartsAsZero() {
    assertAsInPlainJava(
        mapping(
            v -> {
              long[] first = digits(v);
              long total = 0;
              for (long round = 0; round < (v & 7); round++) {
                long[] next = digits(v + round);
                long[] alias = (round & 2) == 0 ? first : next;
                alias[1] += 5;
                total = total * 3 + first[1] - next[1] + next[0] * next[2];
              }
              return total + first[0];
            }));
  }

  @Test
  void arraysSwapPlacesInALoop() {
    assertAsInPlainJava(
        trial -> {
          DeviceArray<Long> a = trial.noise(INT64, ITEMS);
          DeviceArray<Long> b = trial.noise(INT64, 2 * ITEMS).slice(0, 0, 2 * ITEMS, 2);
          trial.stream()
              .forEach(
                  ITEMS,
                  i -> {
                    long[] spare = {i, 1};
                    Buffers now = new Buffers(a, b, new long[2]);
                    for (long left = a.get(i) & 7; left > 0; left--) {
                      now.scratch()[(int) left & 1] += now.front().get(i);
                      now.back().set(i, now.scratch()[0] - spare[1]);
                      long[] used = now.scratch();
                      now = new Buffers(now.back(), now.front(), spare);
                      spare = used;
                    }
                  });
        });
  }

  @Test
  void patternsTellRecordsApart() {
    assertAsInPlainJava(
        mapping(
            v -> {
              Shape shape = null;
              for (long bits = v & 0xff; bits != 0; bits >>= 2) {
                shape =
                    switch (shape) {
                      case null -> new Dot();
                      case Dot _ -> new Line(bits);
                      case Line line when (line.length() & 1) == 1 -> new Box(line, v);
                      case Line(long length) -> new Line(length + 1);
                      case Box(Line(long length), Long height) -> new Line(length * height);
                    };
              }
              return shape instanceof Line line ? line.length() : shape == null ? -1L : -2L;
            }));
  }

  @Test
  void lambdasAreMadeChosenAndPassedInsideAKernel() {
    assertAsInPlainJava(
        mapping(
            v -> {
              LongUnaryOperator step = (v & 1) == 0 ? Long::reverse : w -> w * v;
              Combiner<Long> join = (v & 2) == 0 ? Math::max : (p, q) -> step.applyAsLong(p) - q;
              Term1<Line> make = Line::new;
              return join.combine(step.applyAsLong(7), make.at(v).length());
            }));
  }

  @Test
  void boxesOfDifferentClassesKeepTheirs() {
    assertAsInPlainJava(
        mapping(
            v -> {
              Number number = (v & 1) == 0 ? (Number) (float) v : (Number) (short) v;
              Long counted = v;
              counted++;
              return number.longValue()
                  + number.hashCode()
                  + (counted.equals(number) || number.equals((short) 1) ? 5 : counted);
            }));
  }

  @Test
  void everyKindOfNumberIsReduced() {
    assertAsInPlainJava(
        trial -> {
          DeviceArray<Byte> x = trial.noise(INT8, 5_003);
          trial.result(
              "Any", trial.stream().reduce(5_003, i -> x.get(i) == 7, false, (p, q) -> p | q));
          trial.result("Dot", trial.stream().reduce(5_003, _ -> new Dot(), new Dot(), (p, _) -> p));
          trial.result("Bytes", trial.stream().sum(5_003, x::get));
          trial.result(
              "Mixed",
              trial.stream()
                  .reduce(
                      5_003,
                      i -> new Mixed(x.get(i) < 0, (char) -i, x.get(i), new Line(i), 0.1 * i),
                      new Mixed(false, ' ', (byte) 0, new Line(0), 0.0),
                      (p, q) ->
                          new Mixed(
                              p.odd() ^ q.odd(),
                              q.letter(),
                              (byte) (p.low() - q.low()),
                              p.odd() ? p.line() : q.line(),
                              p.real() - q.real())));
        });
  }

  @Test
  void faultInABranchThatIsNeverTakenIsNone() {
    for (long limit : new long[] {0, 1}) {
      int zero = 0;
      assertAsInPlainJava(mapping(v -> limit > 5 ? v / zero : limit == 0 ? v : v % limit));
    }
  }

  @Test
  void nullAndAWrongCastFailAsInJava() {
    assertFailsAsInPlainJava(
        v -> {
          Long box = v == 7 ? null : (Long) v;
          return box + 1;
        });
    assertFailsAsInPlainJava(v -> ((Line) (v == 7 ? new Dot() : (Shape) new Line(v))).length());
    assertFailsAsInPlainJava(
        _ -> {
          throw new UnsupportedOperationException();
        });
    assertFailsAsInPlainJava(
        v -> {
          assert v != 7 : "seven";
          return v;
        });
  }

  private static void assertFailsAsInPlainJava(Term1<Long> function) {
    Throwable expected =
        assertThrows(Throwable.class, () -> Trial.inPlainJava(1, mapping(function)));
    try (Device device = Devices.open(Target.CPU)) {
      assertThrows(RuntimeException.class, () -> Trial.on(device, 1, mapping(function)));
      Throwable cause = device.failure().orElseThrow().getCause();
      assertEquals(expected.getClass(), cause.getClass());
      assertEquals(
          expected.getStackTrace()[0].getLineNumber(), cause.getStackTrace()[0].getLineNumber());
    }
  }
}
