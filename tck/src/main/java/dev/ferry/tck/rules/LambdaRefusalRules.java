package dev.ferry.tck.rules;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.INT64;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Body1;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Layout;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.rig.Rig;
import java.math.BigInteger;
import java.util.function.LongUnaryOperator;
import java.util.regex.Pattern;

/** Java that is outside the subset. */
final class LambdaRefusalRules {
  private static final String FILE = "LambdaRefusalRules.java:";

  /** The most lines that a call of {@link #assertRefused} takes. */
  private static final int CALL_LINES = 10;

  private static final class Counter {
    private static long total;
    private long count;
  }

  @Rule(value = "LAMBDA-3", needs = KERNELS)
  void memoryOutsideTheDeviceIsRefused(Rig rig) {
    DeviceArray<Long> x = rig.noise(DEVICE, INT64, 8).onDevice();
    long[] plain = new long[8];
    HostArray<Long> host = HostArray.of(plain);
    HostArray<Long> pinned = rig.allocatePinned(INT64, 8);
    Counter counter = new Counter();
    assertRefused(rig, i -> x.set(i, plain[(int) i]), "DeviceArray");
    assertRefused(rig, i -> plain[(int) i] = x.get(i), "DeviceArray");
    assertRefused(rig, i -> x.set(i, host.get(i)), "DeviceArray");
    assertRefused(rig, i -> pinned.set(i, x.get(i)), "DeviceArray");
    assertRefused(rig, i -> counter.count += x.get(i), "count");
    assertRefused(rig, i -> Counter.total = x.get(i), "total");
    assertEquals(0, plain[0] | counter.count | Counter.total, "What the refused kernels wrote");
  }

  @Rule(value = "LAMBDA-3", needs = KERNELS)
  @SuppressWarnings("EnumOrdinal") // It is the one number that every enum has.
  void objectsAndOtherLibrariesAreRefused(Rig rig) {
    DeviceArray<Long> x = rig.noise(DEVICE, INT64, 8).onDevice();
    LongUnaryOperator opaque = value -> value + 1;
    assertRefused(rig, i -> x.set(i, (long) ("item " + i).length()));
    assertRefused(rig, i -> x.set(i, (long) Layout.ROW_MAJOR.ordinal()));
    assertRefused(rig, i -> x.set(i, new Counter().count), "record");
    assertRefused(rig, i -> x.set(i, new Long[] {i, x.get(i)}[(int) i & 1]));
    assertRefused(rig, i -> x.set(i, (new long[(int) i + 1])[0]), "constant");
    assertRefused(rig, i -> x.subBuffer(i, 1).set(0, 1L), "subBuffer");
    assertRefused(rig, i -> x.set(i, opaque.applyAsLong(i)), "Serializable");
    assertRefused(rig, i -> x.set(i, System.nanoTime()), "nanoTime");
    assertRefused(rig, i -> x.set(i, (long) (Math.random() * 9)), "random");
    assertRefused(rig, i -> x.set(i, BigInteger.valueOf(i).longValue()), "BigInteger");
  }

  @Rule(value = "LAMBDA-3", needs = KERNELS)
  void tryLocksAndRecursionAreRefused(Rig rig) {
    DeviceArray<Long> x = rig.noise(DEVICE, INT64, 8).onDevice();
    Object lock = new Object();
    assertRefused(
        rig,
        i -> {
          try {
            x.set(i, 100 / x.get(i));
          } catch (ArithmeticException e) {
            x.set(i, 0L);
          }
        },
        "try");
    assertRefused(
        rig,
        i -> {
          synchronized (lock) {
            x.set(0, i);
          }
        },
        "synchronized");
    refuses(
        IllegalArgumentException.class,
        () -> rig.stream().forEach(8, i -> x.set(i, factorial(i))),
        FILE,
        "factorial");
    rig.assertMatchesShadow();
  }

  private static long factorial(long n) {
    return n < 2 ? 1 : n * factorial(n - 1);
  }

  @Rule(value = "LAMBDA-3", needs = KERNELS)
  void termsAndCombinersHaveTheSameSubset(Rig rig) {
    DeviceArray<Long> x = rig.noise(DEVICE, INT64, 8).onDevice();
    refuses(
        IllegalArgumentException.class, () -> rig.stream().sum(8, _ -> System.nanoTime()), FILE);
    refuses(
        IllegalArgumentException.class,
        () -> rig.stream().scan(8, i -> i, (p, q) -> p + q + System.nanoTime(), x),
        FILE);
    refuses(
        IllegalArgumentException.class,
        () -> rig.stream().reduce(8, i -> "item " + i, "", (p, _) -> p));
    rig.assertMatchesShadow();
  }

  /** Checks the refusal, with items and with none, and that it names a line of the caller's. */
  private static void assertRefused(Rig rig, Body1 body, Object... facts) {
    int called =
        StackWalker.getInstance()
            .walk(frames -> frames.skip(1).findFirst())
            .orElseThrow()
            .getLineNumber();
    for (long items : new long[] {8, 0}) {
      String message =
          String.valueOf(
              refuses(
                      IllegalArgumentException.class,
                      () -> rig.stream().forEach(items, body),
                      facts)
                  .getMessage());
      assertTrue(
          Pattern.compile(Pattern.quote(FILE) + "(\\d+)")
              .matcher(message)
              .results()
              .mapToInt(place -> Integer.parseInt(place.group(1)))
              .anyMatch(line -> line >= called && line < called + CALL_LINES),
          () -> "The kernel at line " + called + " is missing from: " + message);
    }
    assertEquals(0, rig.probe().calls(Call.COMPILE), "Compilations");
    rig.assertMatchesShadow();
  }
}
