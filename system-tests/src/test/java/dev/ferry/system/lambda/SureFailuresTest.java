package dev.ferry.system.lambda;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT32;
import static dev.ferry.tck.rig.Expectations.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.Body1;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Stream;
import dev.ferry.Term1;
import dev.ferry.system.watch.Target;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

/** A kernel that no item can finish is reported by what its Java throws (LAMBDA-4). */
class SureFailuresTest {
  @Test
  void aBadIndexThatTheItemNeverMeetsIsNotBlamed() {
    try (Device device = Devices.open(Target.CPU);
        DeviceArray<Integer> x = device.allocate(INT32, 2)) {
      Body1 body =
          i -> {
            if (x.get(i) == 0) {
              throw new IllegalStateException("empty");
            }
            x.set(7, 1);
          };
      assertThrows(
          DeviceException.class,
          () -> {
            device.defaultStream().forEach(1, body);
            device.synchronize();
          });
      assertEquals(
          "java.lang.IllegalStateException: empty",
          String.valueOf(device.failure().orElseThrow().getCause()));
    }
  }

  @Test
  void aTermThatNeverReturnsIsNotBlamedOnItsCombiner() {
    DeviceArray<Float> missing = null;
    Term1<Float> unwritten =
        i -> {
          throw new IllegalStateException("unwritten");
        };
    try (Device device = Devices.open(Target.CPU)) {
      Stream stream = device.defaultStream();
      assertThrows(
          NullPointerException.class, () -> stream.reduce(4, i -> missing.get(i), 0f, Float::sum));
      DeviceException failure =
          assertThrows(DeviceException.class, () -> stream.reduce(4, unwritten, 0f, Float::sum));
      assertMentions(failure.getMessage(), "item 0", "unwritten");
    }
  }

  @Test
  void aTermThatNeverReturnsIsBlamedForItsOwnException() {
    Term1<Float> unwritten =
        i -> {
          throw new IllegalStateException("unwritten");
        };
    List<BiConsumer<Stream, DeviceArray<Float>>> folds =
        List.of(
            (stream, y) -> stream.reduceInto(4, unwritten, 0f, Float::sum, y.subBuffer(0, 1)),
            (stream, _) -> stream.sum(4, unwritten),
            (stream, y) -> stream.scan(4, unwritten, Float::sum, y));
    for (BiConsumer<Stream, DeviceArray<Float>> fold : folds) {
      try (Device device = Devices.open(Target.CPU);
          DeviceArray<Float> y = device.allocate(FLOAT32, 4)) {
        DeviceException failure =
            assertThrows(
                DeviceException.class,
                () -> {
                  fold.accept(device.defaultStream(), y);
                  device.synchronize();
                });
        assertMentions(failure.getMessage(), "item 0", "unwritten");
      }
    }
  }

  private static long forEver(long start) {
    long count = start;
    while (true) {
      count = 2 * count + 1;
    }
  }

  private static int joinForEver(int left, int right) {
    return (int) forEver(left + right);
  }

  /** They are translated, although they do not run: there is no item, or nothing to join. */
  @Test
  void aHelperThatNeverEndsIsTranslated() {
    try (Device device = Devices.open(Target.CPU)) {
      Stream stream = device.defaultStream();
      assertEquals(5L, stream.reduce(0, SureFailuresTest::forEver, 5L, Long::sum));
      assertEquals(7, stream.reduce(1, i -> 7, 0, SureFailuresTest::joinForEver));
    }
  }
}
