package dev.ferry.runtime;

import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.ComplexFloat;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.util.Arrays;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * A new array is zeroed unless a lambda is proved to overwrite it (ARRAY-3). This driver's launches
 * do nothing, so an array that was not zeroed still shows the bytes of its block's last array.
 */
class LambdaZeroingTest {
  private static final int LENGTH = 12;
  private static final int OLD = 0x5a5a5a5a;

  private final LateBackend backend = new LateBackend(Talent.STRIDED_ON_DEVICE, 1 << 20);
  private final Device device = backend.open();
  private final Stream stream = device.defaultStream();
  private final DeviceArray<Integer> x = device.allocate(INT32, LENGTH);

  @AfterEach
  void close() {
    x.close();
    device.close();
  }

  private void assertAllAre(int expected, Consumer<DeviceArray<Integer>> firstUse) {
    try (DeviceArray<Integer> old = device.allocate(INT32, LENGTH)) {
      stream.fill(old, OLD);
      stream.synchronize();
    }
    try (DeviceArray<Integer> y = device.allocate(INT32, LENGTH)) {
      firstUse.accept(y);
      int[] all = new int[LENGTH];
      Arrays.fill(all, expected);
      assertArrayEquals(all, y.toIntArray());
    }
  }

  private void assertSpared(Consumer<DeviceArray<Integer>> firstUse) {
    assertAllAre(OLD, firstUse);
  }

  private void assertZeroed(Consumer<DeviceArray<Integer>> firstUse) {
    assertAllAre(0, firstUse);
  }

  private void setAll(DeviceArray<Integer> view) {
    stream.forEach(view.length(), i -> view.set(i, 1));
  }

  @Test
  void anArrayThatEveryItemSetsIsSpared() {
    assertSpared(y -> stream.forEach(LENGTH, i -> y.set(i, x.get(i) + 1)));
    assertSpared(
        y -> {
          DeviceArray<Integer> matrix = y.reshape(3, 4);
          stream.forEach(4, 3, (i, j) -> matrix.set(j, i, 1));
        });
    assertSpared(
        y -> {
          DeviceArray<ComplexFloat> z = y.reinterpret(COMPLEX64);
          stream.forEach(LENGTH / 2, i -> z.set(i, new ComplexFloat(1, 2)));
        });
    assertSpared(
        y ->
            stream.forEach(
                LENGTH,
                i -> {
                  if (x.get(i) > 0) {
                    y.set(i, 1);
                    return;
                  }
                  y.set(i, 2);
                }));
    assertSpared(y -> stream.scan(LENGTH, i -> x.get(i), Integer::sum, y));
  }

  @Test
  void anArrayOfWhichAnElementMayBeLeftIsZeroed() {
    assertZeroed(y -> stream.forEach(LENGTH - 1, i -> y.set(i, 1)));
    assertZeroed(y -> stream.forEach(LENGTH, i -> y.set(i / 2, 1)));
    assertZeroed(y -> stream.forEach(LENGTH, 2, (i, j) -> y.set(j, 1)));
    assertZeroed(y -> setAll(y.subBuffer(0, LENGTH / 2)));
    assertZeroed(y -> setAll(y.slice(0, 0, LENGTH, LENGTH - 1)));
    assertZeroed(
        y -> {
          DeviceArray<Integer> matrix = y.reshape(3, 4);
          stream.forEach(3, 3, (i, j) -> matrix.set(j, i, 1));
        });
    assertZeroed(
        y ->
            stream.forEach(
                LENGTH,
                i -> {
                  if (x.get(i) > 0) {
                    y.set(i, 1);
                  }
                }));
    assertZeroed(
        y ->
            stream.forEach(
                LENGTH,
                i -> {
                  for (int round = 0; round < x.get(i); round++) {
                    y.set(i, round);
                  }
                }));
    assertZeroed(y -> stream.reduceInto(4, i -> x.get(i), 0, Integer::sum, y.subBuffer(0, 1)));
  }

  @Test
  void anArrayThatIsReadIsZeroed() {
    assertZeroed(y -> stream.forEach(LENGTH, i -> y.set(i, y.get(i) + 1)));
    assertZeroed(y -> stream.forEach(LENGTH, i -> y.atomicAdd(i, 1)));
    assertZeroed(
        y -> {
          DeviceArray<Integer> same = y.subBuffer(0, LENGTH);
          stream.forEach(LENGTH, i -> y.set(i, same.get(i) + 1));
        });
    assertZeroed(y -> stream.scan(LENGTH, i -> y.get(i), Integer::sum, y));
  }

  @Test
  void anArrayIsZeroedIfAnItemMayFailBeforeItsStore() {
    assertZeroed(y -> stream.forEach(LENGTH, i -> y.set(i, 8 / x.get(i))));
    assertZeroed(y -> stream.forEach(LENGTH, i -> y.set(i, x.get(x.get(i)))));
    assertZeroed(y -> stream.scan(LENGTH, i -> x.get(i), (p, q) -> p / q, y));
  }

  @Test
  void aCallThatIsRefusedOrHasNoItemsLeavesZeros() {
    assertZeroed(y -> stream.forEach(0, i -> y.set(i, 1)));
    assertZeroed(
        y ->
            assertThrows(
                IndexOutOfBoundsException.class,
                () -> stream.forEach(LENGTH + 1, i -> y.set(i, 1))));
  }
}
