package dev.ferry.system.c;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.AND;
import static dev.ferry.compiler.ir.Operator.BELOW;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;
import static dev.ferry.compiler.ir.Type.INT;
import static dev.ferry.compiler.ir.Type.LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.ferry.compiler.c.FaultRecord;
import dev.ferry.compiler.c.Style;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Instruction.AtomicAdd;
import dev.ferry.compiler.ir.Instruction.Clear;
import dev.ferry.compiler.ir.Instruction.Line;
import dev.ferry.compiler.ir.Instruction.StartItem;
import dev.ferry.compiler.ir.Instruction.Store;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Table;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.system.Run;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a body does besides arithmetic: its walk over the items, its calls, and its faults. */
class ProgramsTest {
  private static final ArraySlot OUT = new ArraySlot(0, Element.LONG, 1, 0, 3, false);
  private static final String ODD_TEXT = "*/ \"\\\n#error ??/ %s é /* JAVA_";

  private record Labelled(String label) implements Fault {
    @Override
    public boolean isBadArgument() {
      return false;
    }

    @Override
    public Throwable exception(long[] values, @Nullable Object[] captured) {
      return new IllegalStateException(label);
    }
  }

  private static Program finish(Builder code, int fastAxis) {
    code.end(new Exit.Return(List.of()));
    return new Program(code.finish(List.of()), fastAxis);
  }

  private static Constant of(long value) {
    return Constant.of(value);
  }

  /** Each item adds to its own element, and all add to the last, whose low half often wraps. */
  @ParameterizedTest
  @EnumSource
  void eachItemRunsOnce(Toolchain toolchain) {
    Builder code = new Builder("walk", List.of(LONG, LONG, LONG));
    Value number = of(0);
    for (int axis = 0; axis < 3; axis++) {
      number = code.compute(MULTIPLY, number, Input.launchExtent(axis));
      number = code.compute(ADD, number, code.parameters().get(axis));
    }
    code.add(new AtomicAdd(OUT, number, code.compute(SUBTRACT, of(-1), number)));
    code.add(new AtomicAdd(OUT, OUT.extent(0), code.compute(MULTIPLY, number, of(0x7654321))));
    Program program = finish(code, 1);
    for (long[] n : new long[][] {{1, 1, 1}, {7, 331, 5}, {3, 1, 1021}, {61, 2, 64}}) {
      int items = (int) (n[0] * n[1] * n[2]);
      long[] expected = LongStream.rangeClosed(0, items).map(item -> ~item).toArray();
      expected[items] = LongStream.range(0, items).sum() * 0x7654321;
      long[] out = new long[items + 1];
      toolchain.run(program, new long[] {n[0], n[1], n[2], items}, 50, out);
      assertArrayEquals(expected, out, Arrays.toString(n));
    }
  }

  /** In a GPU's style a work item does several such items, or the few that are left at an edge. */
  @ParameterizedTest
  @EnumSource
  void eachShortItemRunsOnce(Toolchain toolchain) {
    long[][] launches = {{1}, {257}, {769}, {1024}, {2900}, {3, 40}, {70, 33}, {9, 5}, {6, 7, 37}};
    for (long[] extents : launches) {
      Builder code = new Builder("short", Collections.nCopies(extents.length, LONG));
      Value number = of(0);
      for (int axis = 0; axis < extents.length; axis++) {
        number = code.compute(MULTIPLY, number, Input.launchExtent(axis));
        number = code.compute(ADD, number, code.parameters().get(axis));
      }
      Value old = code.load(OUT, List.of(number), 0);
      code.add(new Store(OUT, List.of(number), 0, code.compute(ADD, old, number)));
      long[] words = {1, 1, 1, 0};
      System.arraycopy(extents, 0, words, 0, extents.length);
      long items = words[0] * words[1] * words[2];
      long[] out = new long[5000];
      Arrays.fill(out, 7);
      toolchain.run(finish(code, extents.length / 2), words, 1, out);
      assertArrayEquals(
          LongStream.range(0, out.length).map(item -> item < items ? item + 7 : 7).toArray(),
          out,
          Arrays.toString(extents));
    }
  }

  /** Calls from a loop, from one arm of a branch, and from a function, all of one function. */
  @ParameterizedTest
  @EnumSource
  void callsReturnToTheirCallers(Toolchain toolchain) {
    Function lookUp = lookUp();
    Builder outer = new Builder(ODD_TEXT, List.of(LONG));
    Value once = outer.call(lookUp, outer.parameters()).getFirst();
    outer.end(new Exit.Return(outer.call(lookUp, List.of(once))));
    Function twice = outer.finish(List.of(LONG));

    Builder code = new Builder(ODD_TEXT, List.of(LONG));
    code.add(new Line(ODD_TEXT, 1));
    Value item = code.parameters().getFirst();
    BasicBlock loop = code.newBlock(List.of(LONG, LONG, LONG));
    code.jump(loop, List.of(item, of(5), code.compute(AND, item, of(7))));
    code.moveTo(loop);
    Value a = loop.parameters().get(0);
    Value b = loop.parameters().get(1);
    Value left = code.compute(SUBTRACT, loop.parameters().get(2), of(1));
    BasicBlock done = code.branch(code.compute(LESS, of(-1), left));
    BasicBlock odd = code.branch(code.compute(EQUAL, code.compute(AND, a, of(1)), of(0)));
    code.jump(loop, List.of(code.call(lookUp, List.of(b)).getFirst(), a, left));
    code.moveTo(odd);
    code.jump(loop, List.of(b, a, left));
    code.moveTo(done);
    Value result = code.compute(SUBTRACT, code.call(twice, List.of(a)).getFirst(), b);
    code.add(new Store(OUT, List.of(item), 0, result));

    long[] out = new long[300];
    toolchain.run(finish(code, 0), new long[] {out.length, 1, 1, out.length}, 1, out);
    assertArrayEquals(LongStream.range(0, out.length).map(ProgramsTest::calls).toArray(), out);
  }

  private static long calls(long item) {
    long a = item;
    long b = 5;
    for (long left = item & 7; left > 0; left--) {
      long next = (a & 1) == 0 ? lookUp(b) : b;
      b = a;
      a = next;
    }
    return lookUp(lookUp(a)) - b;
  }

  private static long lookUp(long x) {
    long[] local = new long[4];
    local[(int) x & 3] = x * 3;
    return local[2] + x + new long[] {Long.MIN_VALUE, 7, -2, 1L << 40}[(int) x & 3];
  }

  private static Function lookUp() {
    Builder code = new Builder("lookUp", List.of(LONG));
    Value x = code.parameters().getFirst();
    Value index = code.compute(AND, code.cast(x, INT), Constant.of(3));
    LocalArray local = code.newLocalArray(LONG, 4);
    code.add(new Clear(local));
    code.add(new StoreLocal(local, index, code.compute(MULTIPLY, x, of(3))));
    Table table = new Table(LONG, List.of(of(Long.MIN_VALUE), of(7), of(-2), of(1L << 40)));
    Value sum = code.compute(ADD, code.load(local, Constant.of(2)), x);
    code.end(new Exit.Return(List.of(code.compute(ADD, sum, code.load(table, index)))));
    return code.finish(List.of(LONG));
  }

  /**
   * Nearly all items fail, in two ways. They are walked by columns and numbered from the end, so
   * the lowest is neither the first nor the last to run.
   */
  @ParameterizedTest
  @EnumSource
  void theLowestFailingItemIsNotedWithItsOwnValues(Toolchain toolchain) {
    Builder code = new Builder("faults", List.of(LONG, LONG));
    Value number = code.compute(MULTIPLY, code.parameters().get(0), Input.launchExtent(1));
    number = code.compute(ADD, number, code.parameters().get(1));
    Value item =
        code.compute(
            SUBTRACT, new Input(LONG, 3), code.compute(MULTIPLY, number, new Input(LONG, 4)));
    code.add(new StartItem(item));
    Value noise = code.compute(MULTIPLY, item, of(0x9e3779b97f4a7c15L));
    Value isEven = code.compute(EQUAL, code.compute(AND, item, of(1)), of(0));
    BasicBlock passes = code.branch(code.compute(BELOW, new Input(LONG, 5), item));
    code.check(isEven, new Labelled("odd"), List.of(noise, code.cast(noise, Type.FLOAT)));
    code.end(new Exit.Fail(new Labelled("even"), List.of(code.cast(noise, INT))));
    code.moveTo(passes);
    Program program = finish(code, 0);

    long rows = Run.times(67, 2003, 2003);
    long last = rows * 1009 - 1;
    for (long step : new long[] {1, (1L << 34) / last | 1}) {
      for (long lowest : new long[] {1201 * step, 1202 * step}) {
        long[] words = {rows, 1009, 1, last * step, step, lowest - 1};
        FaultRecord record = toolchain.run(program, words, step);
        long bits = lowest * 0x9e3779b97f4a7c15L;
        long[] values =
            lowest % 2 == 1
                ? new long[] {bits, Constant.of((float) bits).word()}
                : new long[] {(int) bits};
        assertEquals(0, record.failedLaunch());
        assertFalse(record.wasCut());
        assertEquals(lowest, record.item());
        assertEquals(
            new Labelled(lowest % 2 == 1 ? "odd" : "even"), program.faults().get(record.fault()));
        assertArrayEquals(Arrays.copyOf(values, Fault.MAX_VALUES), record.values());
      }
    }
  }

  /** A driver that gave each work item of a group its own copy would overflow its stack. */
  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "POOR_OPENCL"})
  void theLargestLocalArrayFits(Toolchain toolchain) {
    Builder code = new Builder("large", List.of(LONG));
    Value item = code.parameters().getFirst();
    LocalArray local = code.newLocalArray(LONG, Program.MAX_LOCAL_BYTES / Long.BYTES);
    code.add(new Clear(local));
    code.add(new StoreLocal(local, code.cast(code.compute(MULTIPLY, item, of(6)), INT), item));
    Value read = code.load(local, code.cast(new Input(LONG, 3), INT));
    code.add(new Store(OUT, List.of(item), 0, read));
    long[] out = new long[300];
    toolchain.run(finish(code, 0), new long[] {out.length, 1, 1, 6 * 280}, 1, out);
    assertArrayEquals(LongStream.range(0, out.length).map(i -> i == 280 ? i : 0).toArray(), out);
  }

  @ParameterizedTest
  @EnumSource(names = "POOR_OPENCL")
  void aLongLoopRunsToItsEndOrIsKnownToBeCut(Toolchain toolchain) {
    Builder code = new Builder("rounds", List.of(LONG));
    BasicBlock loop = code.newBlock(List.of(LONG, LONG));
    code.jump(loop, List.of(of(0), of(1)));
    code.moveTo(loop);
    Value round = loop.parameters().get(0);
    Value power = loop.parameters().get(1);
    BasicBlock done = code.branch(code.compute(LESS, round, new Input(LONG, 3)));
    code.jump(loop, List.of(code.compute(ADD, round, of(1)), code.compute(MULTIPLY, power, of(3))));
    code.moveTo(done);
    code.add(new Store(OUT, code.parameters(), 0, power));
    Program program = finish(code, 0);
    for (long rounds : new long[] {65_000, 65_535, 70_000}) {
      long[] out = new long[1];
      FaultRecord record = toolchain.run(program, new long[] {1, 1, 1, rounds}, 1, out);
      if (!(record.wasCut() && rounds > 65_000 && toolchain.style() == Style.RUSTICL)) {
        assertEquals(-1, record.failedLaunch());
        assertEquals(LongStream.range(0, rounds).reduce(1, (x, _) -> 3 * x), out[0]);
      }
    }
  }
}
