package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.WRITE_ONLY;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rules.Steps.recycled;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.Stream;
import dev.ferry.tck.lambda.Operands;
import dev.ferry.tck.lambda.Trial;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;

/** One element of a device array, from outside a kernel. It needs no capability. */
final class ElementRules {
  @Rule("LAMBDA-9")
  void getAndSetMoveOneElementOfAnyTypeAndRank(Rig rig) {
    DataType.values().forEach(type -> assertMovesElements(rig, type));
  }

  private static <T> void assertMovesElements(Rig rig, DataType<T> type) {
    Shadowed<T> four = rig.noise(DEVICE, type, COLUMN_MAJOR, 3, 4, 7, 5).slice(2, 1, 7, 2);
    Shadowed<T> three = four.select(0, 2);
    Shadowed<T> two = three.select(0, 1).transpose();
    Shadowed<T> one = two.select(1, 0);
    Shadowed<T> none = one.select(0, 4);
    assertEquals(none.expected().getFirst(), none.onDevice().get());
    assertEquals(none.expected().getFirst(), four.onDevice().get(2, 1, 0, 4));
    assertEquals(two.expected().get(3 * 3 + 2), two.onDevice().get(3, 2));
    T value = Trial.element(type, rig.random(), 0, Operands.PAIRS);
    four.onDevice().set(new long[] {1, 3, 2, 0}, value);
    four.view("select:0:1 select:0:3 select:0:2 select:0:0").expectAll(value);
    three.onDevice().set(0, 1, 2, value);
    three.view("select:0:0 select:0:1 select:0:2").expectAll(value);
    two.onDevice().set(3, 1, value);
    two.view("select:0:3 select:0:1").expectAll(value);
    one.onDevice().set(2, value);
    one.select(0, 2).expectAll(value);
    none.onDevice().set(new long[0], value);
    none.expectAll(value);
    rig.assertMatchesShadowAndClear();
  }

  @Rule("LAMBDA-9")
  void elementAccessTakesItsTurnAmongAllStreams(Rig rig) {
    Shadowed<Integer> x = recycled(rig, DEVICE);
    Shadowed<Integer> seen = rig.noise(PINNED, INT32, 301);
    assertEquals(0, x.onDevice().get(300));
    Stream slow = rig.device().uploadStream();
    rig.probe().delay(slow);
    rig.fill(slow, x, 7);
    assertEquals(7, x.onDevice().get(5));
    rig.copy(slow, x, seen);
    x.onDevice().set(6, -1);
    x.select(0, 6).expectAll(-1);
    rig.assertMatchesShadow();
  }

  @Rule("LAMBDA-9")
  void atomicAddOutsideAKernelAdds(Rig rig) {
    Shadowed<Integer> ints = rig.noise(DEVICE, INT32, 9).slice(0, 1, 9, 3);
    Shadowed<Long> longs = rig.noise(DEVICE, INT64, 4);
    ints.onDevice().atomicAdd(2, Integer.MAX_VALUE);
    ints.select(0, 2).expectEach(value -> value + Integer.MAX_VALUE);
    longs.onDevice().atomicAdd(1, -1L << 40);
    longs.select(0, 1).expectEach(value -> value - (1L << 40));
    rig.assertMatchesShadow();
  }

  @Rule("LAMBDA-9")
  void badElementAccessIsRefused(Rig rig) {
    DeviceArray<Integer> x = rig.noise(DEVICE, INT32, 5, 9).onDevice();
    DeviceArray<Float> floats = rig.noise(DEVICE, FLOAT32, 5).onDevice();
    Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
    refuses(IndexOutOfBoundsException.class, () -> x.get(0, 9), 9);
    refuses(IndexOutOfBoundsException.class, () -> x.set(-1, 0, 1), -1);
    refuses(illegal, () -> x.get(3), 2);
    refuses(illegal, () -> x.set(0, 0, 0, 1), 2);
    refuses(illegal, () -> x.withAccess(WRITE_ONLY).get(0, 0), WRITE_ONLY);
    refuses(illegal, () -> x.withAccess(READ_ONLY).set(0, 0, 1), READ_ONLY);
    refuses(illegal, () -> x.atomicAdd(0, 1));
    refuses(illegal, () -> floats.atomicAdd(0, 1f), FLOAT32);
    rig.assertMatchesShadow();
    x.close();
    refuses(IllegalStateException.class, () -> x.get(0, 0));
    refuses(IllegalStateException.class, () -> x.set(0, 0, 1));
  }
}
