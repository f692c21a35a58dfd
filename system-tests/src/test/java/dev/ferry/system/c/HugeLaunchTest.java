package dev.ferry.system.c;

import static dev.ferry.compiler.ir.Type.LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.ferry.compiler.c.CKernel;
import dev.ferry.compiler.c.CPrinter;
import dev.ferry.compiler.c.Launch;
import dev.ferry.compiler.c.Style;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Instruction.AtomicAdd;
import dev.ferry.compiler.ir.Program;
import dev.ferry.system.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The coordinates that a GPU's work item finds, in launches that are too large to run whole. */
class HugeLaunchTest {
  @Test
  void aWorkItemFindsItsCoordinates() {
    CKernel printed = CPrinter.print(storeCoordinates(), Style.ELEMENTS);
    SplittableRandom random = new SplittableRandom(Run.SEED);
    try (PlainC compiled = new PlainC(printed.kernel())) {
      for (int round = 0; round < 5_000; round++) {
        long rows = extent(random, 33);
        long columns = extent(random, Math.min(33, Long.numberOfLeadingZeros(rows) - 3));
        long plane = rows * columns;
        Launch launch = new Launch(new long[] {Long.MAX_VALUE / plane, rows, columns}, 1, 0);
        long near = 1L << random.nextInt(29, 36);
        // A reciprocal is most nearly wrong at the end of a row.
        for (long item : new long[] {near - 1, near, Math.max(0, near - near % columns - 1)}) {
          long[] found = new long[3];
          List<Object> arguments = new ArrayList<>(List.of(found));
          for (int index = 0; index < printed.scalarCount(); index++) {
            arguments.add(printed.scalar(index, launch));
          }
          compiled.run(item, item + 1, arguments);
          assertArrayEquals(
              new long[] {item / plane, item / columns % rows, item % columns},
              found,
              () -> "item %s of planes of %s by %s".formatted(item, rows, columns));
        }
      }
    }
  }

  private static long extent(SplittableRandom random, int bits) {
    long power = 1L << random.nextInt(bits);
    return power + (random.nextBoolean() ? random.nextLong(power) : random.nextInt(2));
  }

  private static Program storeCoordinates() {
    ArraySlot out = new ArraySlot(0, Element.LONG, 1, 0, 3, false);
    Builder code = new Builder("coordinates", List.of(LONG, LONG, LONG));
    for (int axis = 0; axis < 3; axis++) {
      // An atomic addition keeps each item to a work item of its own.
      code.add(new AtomicAdd(out, Constant.of((long) axis), code.parameters().get(axis)));
    }
    code.end(new Exit.Return(List.of()));
    return new Program(code.finish(List.of()), 2);
  }
}
