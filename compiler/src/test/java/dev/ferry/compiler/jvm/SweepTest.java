package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.EQUAL;
import static dev.ferry.compiler.ir.Operator.LESS;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static dev.ferry.compiler.ir.Operator.SUBTRACT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which items run, and which fault is reported. */
class SweepTest {
  private static final Launch.Named FAULT = new Launch.Named("fault");

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void everyItemRunsOnce(int fastAxis) {
    Launch launch = new Launch(3, 211, 157);
    ArraySlot counts = launch.array(Element.INT, 3, 211, 157);
    Value[] item = launch.item.toArray(Value[]::new);
    launch.store(counts, launch.code.compute(ADD, launch.load(counts, item), Constant.of(1)), item);

    assertNull(launch.run(launch.finish(fastAxis)));

    for (int k = 0; k < 3 * 211 * 157; k++) {
      assertEquals(1, launch.get(counts, k));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void theLowestItemInRowMajorOrderIsReported(int fastAxis) {
    Random random = new Random(fastAxis);
    for (int trial = 0; trial < 8; trial++) {
      Launch launch = new Launch(19, 23, 157);
      ArraySlot marks = launch.array(Element.INT, 19, 23, 157);
      int[] bad = random.ints(1 << trial, 0, 19 * 23 * 157).sorted().toArray();
      for (int k : bad) {
        launch.set(marks, k, k + 1);
      }
      Value mark = launch.load(marks, launch.item.toArray(Value[]::new));
      launch.code.check(launch.code.compute(EQUAL, mark, Constant.of(0)), FAULT, List.of(mark));

      Sweep.Failure failure = launch.run(launch.finish(fastAxis));

      assertEquals(FAULT, failure.fault());
      assertEquals(bad[0], failure.item());
      assertEquals(bad[0] + 1, failure.values()[0]);
    }
  }

  @Test
  void aLaterItemMayHaveStartedALowerOne() {
    Launch launch = new Launch(10);
    ArraySlot marks = launch.array(Element.INT, 100);
    launch.set(marks, 70, 1);
    launch.set(marks, 38, 1);
    launch.set(marks, 59, 1);
    BasicBlock loop = launch.code.newBlock(List.of(Type.LONG));
    launch.code.jump(loop, launch.item);
    launch.code.moveTo(loop);
    Value k = loop.parameters().getFirst();
    BasicBlock done = launch.code.branch(launch.code.compute(LESS, k, Constant.of(100L)));
    launch.code.add(new Instruction.StartItem(k));
    BasicBlock bad =
        launch.code.branch(launch.code.compute(EQUAL, launch.load(marks, k), Constant.of(0)));
    launch.code.jump(loop, List.of(launch.code.compute(ADD, k, Constant.of(10L))));
    launch.code.moveTo(bad);
    launch.code.end(new Exit.Fail(FAULT, List.of()));
    launch.code.moveTo(done);

    assertEquals(38, launch.run(launch.finish()).item());
  }

  @Test
  void aFaultEndsALaunchThatWouldTakeYears() {
    Launch launch = new Launch(1L << 30, 1L << 10, 1L << 20);
    Value isLow = launch.code.compute(LESS, launch.item.getLast(), Constant.of(77L));
    launch.code.check(isLow, FAULT, List.of());
    Sweep sweep = launch.sweep(HostProgram.of(launch.finish(), Launch.MEMORY));

    sweep.run(0, sweep.tiles());

    assertEquals(77, sweep.failure().item());
  }

  @Test
  void itemsAndOffsetsMayPassThirtyTwoBits() {
    long items = (1L << 36) + 100;
    Launch launch = new Launch(items);
    Value i = launch.item.getFirst();
    ArraySlot last = launch.array(Element.LONG, 100);
    launch.addresses[last.index()] -= (items - 100) * Long.BYTES;
    BasicBlock early = launch.code.branch(launch.code.compute(LESS, Constant.of(items - 101), i));
    launch.store(last, i, i);
    launch.code.end(new Exit.Return(List.of()));
    launch.code.moveTo(early);
    Sweep sweep = launch.sweep(HostProgram.of(launch.finish(), Launch.MEMORY));

    sweep.run(sweep.tiles() - 2, sweep.tiles());

    assertTrue(sweep.tiles() > 2);
    for (int k = 0; k < 100; k++) {
      assertEquals(items - 100 + k, launch.get(last, k));
    }
  }

  @ParameterizedTest
  @CsvSource({"INT, 50", "LONG, 50", "INT, 20000", "LONG, 20000"})
  void atomicAddsAccumulate(Element element, int rows) {
    Launch launch = new Launch(rows, 3);
    ArraySlot sums = launch.array(element, 5);
    Value twice = launch.code.compute(MULTIPLY, launch.item.getLast(), Constant.of(2L));
    Value index = launch.code.compute(SUBTRACT, Constant.of(4L), twice);
    Value amount = launch.code.cast(launch.item.getFirst(), element.type());
    launch.code.add(new Instruction.AtomicAdd(sums, index, amount));

    assertNull(launch.run(launch.finish()));

    for (int k = 0; k < 5; k++) {
      assertEquals(k % 2 == 0 ? rows * (rows - 1) / 2 : 0, launch.get(sums, k));
    }
  }
}
