package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.ir.Operator.ADD;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Value;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Vectors give what single items give. */
class VectorsTest {
  private static final int SEEDS = Boolean.getBoolean("ferry.tck.thorough") ? 3000 : 150;

  @BeforeEach
  void needVectors() {
    Launch.assumeVectors();
  }

  @Test
  void randomProgramsGiveTheSameBitsAndFaults() {
    int[] programsByLoops = new int[4];
    for (int seed = 0; seed < SEEDS; seed++) {
      RandomProgram actual = new RandomProgram(seed);
      HostProgram host = HostProgram.of(actual.program, Launch.MEMORY);
      int loops = host.addVectors().length;
      programsByLoops[loops]++;
      if (loops > 1) {
        compare(new RandomProgram(seed), actual, host, "seed " + seed + "\n" + actual.program);
      }
    }
    assertTrue(programsByLoops[2] > SEEDS / 10, "few programs have vectors");
    assertTrue(programsByLoops[3] > SEEDS / 20, "few programs have steps of several vectors");
  }

  private static void compare(
      RandomProgram expected, RandomProgram actual, HostProgram host, String label) {
    Sweep.Failure expectedFailure = expected.launch.run(expected.program);
    Sweep.Failure failure = actual.launch.run(host);
    if (expectedFailure == null) {
      assertNull(failure, label);
      for (ArraySlot target : actual.targets) {
        assertEquals(
            -1, expected.launch.segment(target).mismatch(actual.launch.segment(target)), label);
      }
    } else {
      assertEquals(expectedFailure.item(), failure.item(), label);
      assertEquals(expectedFailure.fault(), failure.fault(), label);
      assertArrayEquals(expectedFailure.values(), failure.values(), label);
    }
  }

  @Test
  void noItemRunsTwiceWhenTwoSlotsAreTheSameBytes() {
    Launch launch = new Launch(29);
    ArraySlot source = launch.array(Element.INT, 32);
    ArraySlot target = launch.array(Element.INT, 32);
    launch.addresses[target.index()] = launch.addresses[source.index()];
    Value i = launch.item.getFirst();
    launch.store(target, launch.code.compute(ADD, launch.load(source, i), Constant.of(1)), i);
    HostProgram host = HostProgram.of(launch.finish(), Launch.MEMORY);
    assertEquals(2, host.addVectors().length);

    assertNull(launch.run(host));

    for (int k = 0; k < 32; k++) {
      assertEquals(k < 29 ? 1 : 0, launch.get(source, k));
    }
  }
}
