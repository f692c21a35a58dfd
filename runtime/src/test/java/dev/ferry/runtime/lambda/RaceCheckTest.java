package dev.ferry.runtime.lambda;

import static dev.ferry.compiler.ir.Operator.ADD;
import static dev.ferry.compiler.ir.Operator.MULTIPLY;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.DeviceException;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.jvm.HostProgram;
import dev.ferry.runtime.memory.Block;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Launches of 3,000 items on four views of the same bytes. */
class RaceCheckTest {
  private static final ArraySlot INTS = new ArraySlot(0, Element.INT, 1, 0, 3, false);
  private static final ArraySlot COLUMNS = new ArraySlot(1, Element.INT, 2, 0, 5, false);
  private static final ArraySlot BYTES = new ArraySlot(2, Element.BYTE, 1, 0, 9, false);
  private static final ArraySlot WORKSPACE = new ArraySlot(3, Element.INT, 1, 0, 3, true);
  private static final long[] WORDS = {3000, 1, 1, 4000, 1, 100, 40, 1, 100, 16000, 1};
  private static final Value ONE = Constant.of(1);

  private final MemorySegment memory = Arena.ofAuto().allocate(JAVA_INT, 4000);
  private final Builder code = new Builder("test", List.of(Type.LONG));
  private final Value i = code.parameters().getFirst();

  @Test
  void anItemMayTouchItsOwnElementThroughAnyViewAndAllMayReadOne() {
    store(INTS, i, code.compute(ADD, load(INTS, Constant.of(3500L)), ONE));
    store(INTS, i, code.compute(ADD, load(BYTES, times(4)), load(INTS, i)));

    run();

    assertEquals(2, memory.getAtIndex(JAVA_INT, 2999));
  }

  @Test
  void addsDoNotRaceWithEachOtherAndWorkspacesAreLeftAlone() {
    code.add(new Instruction.AtomicAdd(INTS, Constant.of(7L), ONE));
    store(WORKSPACE, Constant.of(8L), ONE);

    run();

    assertEquals(3000, memory.getAtIndex(JAVA_INT, 7));
  }

  @Test
  void twoWritesRace() {
    code.add(new Instruction.Line("Solver.java", 12));
    store(INTS, Constant.of(5L), ONE);

    assertRace(" at Solver.java:12: item 1 writes element [5] of 'array0', which item 0 writes");
  }

  @Test
  void aWriteRacesWithAnEarlierRead() {
    store(INTS, i, load(INTS, code.compute(ADD, i, Constant.of(1000L))));

    assertRace(": item 1000 writes element [1000] of 'array0', which item 0 reads");
  }

  @Test
  void anAddRacesWithARead() {
    code.add(new Instruction.AtomicAdd(INTS, Constant.of(7L), load(INTS, i)));

    assertRace(": item 7 reads element [7] of 'array0', which item 0 adds to");
  }

  @Test
  void twoShapesOfTheSameBytesRace() {
    store(INTS, i, ONE);
    store(WORKSPACE, Constant.of(3999L), load(COLUMNS, Constant.of(0L), Constant.of(0L)));

    assertRace(": item 1 reads element [0, 0] of 'array1', which item 0 writes");
  }

  @Test
  void oneByteOfAnotherItemsElementIsEnough() {
    store(BYTES, code.compute(ADD, times(4), Constant.of(4L * 900 + 3)), load(INTS, i));

    assertRace(": item 900 reads element [900] of 'array0', which item 0 writes");
  }

  @Test
  void itemsThatOneItemStartsRaceToo() {
    for (int half = 0; half < 2; half++) {
      code.add(new Instruction.StartItem(code.compute(ADD, times(2), Constant.of((long) half))));
      code.add(new Instruction.Store(COLUMNS, List.of(Constant.of(42L), Constant.of(7L)), 0, ONE));
    }

    assertRace(": item 1 writes element [42, 7] of 'array1', which item 0 writes");
  }

  private Value times(long factor) {
    return code.compute(MULTIPLY, i, Constant.of(factor));
  }

  private Value load(ArraySlot array, Value... indices) {
    return code.load(array, List.of(indices), 0);
  }

  private void store(ArraySlot array, Value index, Value value) {
    code.add(new Instruction.Store(array, List.of(index), 0, value));
  }

  private void assertRace(String report) {
    assertEquals(
        "Items race" + report, firstSentence(assertThrows(DeviceException.class, this::run)));
  }

  private static String firstSentence(DeviceException e) {
    return e.getMessage().substring(0, e.getMessage().indexOf(". "));
  }

  private void run() {
    code.end(new Exit.Return(List.of()));
    long[] addresses = new long[4];
    Arrays.fill(addresses, memory.address() - HostProgram.ORIGIN);
    new HostExecutable(new Program(code.finish(List.of()), 0), true).run(new Call(), addresses);
  }

  private static final class Call implements Invocation {
    @Override
    public long[] words() {
      return WORDS;
    }

    /** The check only asks whether two arrays have the same block. */
    @Override
    public Block block(ArraySlot array) {
      return null;
    }

    @Override
    public long byteOffset(ArraySlot array) {
      return 0;
    }

    @Override
    public String name(ArraySlot array) {
      return array.toString();
    }

    @Override
    public long weight() {
      return 1;
    }

    @Override
    public String describe(long item) {
      return Long.toString(item);
    }

    @Override
    public DeviceException failure(Fault fault, long item, long[] values) {
      throw new AssertionError(fault);
    }
  }
}
