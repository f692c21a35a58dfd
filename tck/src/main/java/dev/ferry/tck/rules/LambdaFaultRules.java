package dev.ferry.tck.rules;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.tck.rig.Expectations.assertMentions;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rules.Lambdas.assertAsInPlainJava;
import static dev.ferry.tck.rules.Steps.assertWorks;
import static dev.ferry.tck.rules.Steps.requireJavaKernels;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.ferry.Body1;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Ferry;
import dev.ferry.Stream;
import dev.ferry.tck.lambda.Trial;
import dev.ferry.tck.rig.Rig;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.function.Executable;

/** Kernels that go wrong: bad indices, division by zero, {@code throw}, and races. */
final class LambdaFaultRules {
  private static final int ITEMS = 1_009;

  /** The lowest item that fails. Every third one after it fails too, with another operand. */
  private static final int FIRST = 411;

  /** What the one kernel of {@link #mishaps} does, and the operand that makes it go wrong. */
  enum Mishap {
    READ_FAR_AWAY(0, 1L << 40),
    READ_AT_AN_INDEX_THAT_WRAPS_TO_ZERO(0, Long.MIN_VALUE),
    WRITE_JUST_PAST_A_ROW(1, 2),
    WRITE_BEFORE_THE_START(1, -1),
    ATOMIC_ADD_OUTSIDE(2, 1L << 32),
    LOCAL_ARRAY_OUTSIDE(3, 1 << 20),
    DIVISION_BY_ZERO(4, 0),
    THROW_IN_A_HELPER(5, -77),
    OVERFLOW_IN_THE_JDK(6, Long.MAX_VALUE);

    private final int step;
    private final long operand;

    Mishap(int step, long operand) {
      this.step = step;
      this.operand = operand;
    }
  }

  private static void mishaps(Trial trial, int step, long operand) {
    long later = operand == 1 ? 1 : 3;
    DeviceArray<Long> operands =
        trial.computed(
            INT64,
            ITEMS,
            k -> k == FIRST ? operand : k > FIRST && k % 3 == 0 ? operand * later : 1);
    DeviceArray<Long> table = trial.noise(INT64, 5);
    DeviceArray<Long> out = trial.noise(INT64, ITEMS, 2);
    DeviceArray<Integer> bins = trial.noise(INT32, 5);
    trial.stream()
        .forEach(
            ITEMS,
            i -> {
              long v = operands.get(i);
              long[] local = {i, 2, 3, 4, 5};
              switch (step) {
                case 0 -> out.set(i, 0, table.get(v));
                case 1 -> out.set(i, v, i);
                case 2 -> bins.atomicAdd(v, 1);
                case 3 -> out.set(i, 0, local[(int) v]);
                case 4 -> out.set(i, 0, i / v);
                case 5 -> out.set(i, 0, positive(v, i));
                case 6 -> out.set(i, 0, Math.addExact(v, 7));
                default -> out.set(i, 0, i == FIRST ? churn(v) : 0);
              }
            });
  }

  private static long positive(long value, long item) {
    if (value < 0) {
      throw new IllegalStateException("Item " + item + " holds " + value + ", \"%s\" \\ é */");
    }
    return value;
  }

  private static long churn(long rounds) {
    long state = 1;
    for (long round = 0; round < rounds; round++) {
      state = state * 6_364_136_223_846_793_005L + (state >>> 29) + round;
    }
    return state;
  }

  @Rule(value = "LAMBDA-4", needs = KERNELS)
  void lowestItemThatFailsEndsTheDevice(Rig parent, Mishap mishap) {
    Throwable cause = assertFails(parent, trial -> mishaps(trial, mishap.step, mishap.operand));
    if (cause instanceof IndexOutOfBoundsException) {
      assertMentions(String.valueOf(cause.getMessage()), mishap.operand);
    }
  }

  @Rule(value = "LAMBDA-4", needs = KERNELS)
  void faultThatNoItemReachesDoesNoHarm(Rig rig) {
    assertAsInPlainJava(
        rig,
        trial -> {
          for (Mishap mishap : Mishap.values()) {
            mishaps(trial, mishap.step, 1);
          }
        });
  }

  /** Some drivers end a loop early without a word. */
  @Rule(value = "LAMBDA-4", needs = KERNELS)
  void longLoopGivesItsResultOrAFailure(Rig parent) {
    Rig rig = expendable(parent);
    try {
      assertAsInPlainJava(rig, trial -> mishaps(trial, -1, 70_001));
    } catch (DeviceException e) {
      assertFalse(rig.probe().runsOnHost(), () -> "The JVM cuts no loop short, but: " + e);
      assertMentions(messages(e), "loop");
    }
  }

  @Rule(value = "LAMBDA-4", needs = KERNELS, thorough = true)
  void lowestItemIsInRowMajorOrderWhateverTheLayout(Rig parent) {
    assertFails(
        parent,
        trial -> {
          DeviceArray<Long> out = trial.noise(INT64, 29, 31).transpose();
          trial.stream().forEach(31, 29, (i, j) -> out.set(i, j, positive(40 - i - j, i)));
        });
  }

  @Rule(value = "LAMBDA-4", needs = KERNELS, thorough = true)
  void termThatFailsEndsTheDevice(Rig parent) {
    assertFails(
        parent, trial -> trial.stream().reduce(ITEMS, i -> positive(FIRST - i, i), 0L, Long::sum));
  }

  /** Checks that the device fails with what plain Java throws, and returns that cause. */
  private static Throwable assertFails(Rig parent, Consumer<Trial> steps) {
    Throwable expected =
        assertThrows(RuntimeException.class, () -> Trial.inPlainJava(parent.seed(), steps));
    Rig rig = expendable(parent);
    assertThrows(DeviceException.class, () -> Trial.on(rig.device(), rig.seed(), steps));
    Throwable cause = requireNonNull(rig.device().failure().orElseThrow().getCause(), "the cause");
    assertInstanceOf(expected.getClass(), cause);
    if (expected.getClass() != IndexOutOfBoundsException.class) {
      assertEquals(expected.getMessage(), cause.getMessage());
    }
    assertEquals(place(expected), place(cause));
    assertThrows(DeviceException.class, () -> rig.stream().synchronize());
    assertWorks(parent);
    return cause;
  }

  /** A driver that runs Java kernels sees them fail, and is of no use afterwards. */
  private static Rig expendable(Rig parent) {
    return parent.probe().runsOnHost() ? parent.independent() : parent.another(Rig.options());
  }

  private static String place(Throwable thrown) {
    return Arrays.stream(thrown.getStackTrace())
        .filter(frame -> frame.getClassName().equals(LambdaFaultRules.class.getName()))
        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
        .findFirst()
        .orElse("no line of the kernel");
  }

  private static String messages(Throwable thrown) {
    return Throwables.getCausalChain(thrown).stream()
        .map(Throwable::getMessage)
        .collect(Collectors.joining(" "));
  }

  @Rule(value = "LAMBDA-4", needs = KERNELS)
  void indexThatIsWrongForCertainThrowsAtTheCall(Rig rig) {
    DeviceArray<Integer> x = rig.noise(DEVICE, INT32, 37).onDevice();
    DeviceArray<Integer> y = rig.noise(DEVICE, INT32, 37).onDevice();
    DeviceArray<Integer> grid = rig.noise(DEVICE, INT32, 5, 9).onDevice();
    DeviceArray<Integer> empty = rig.allocate(INT32, 0);
    Stream stream = rig.stream();
    int far = rig.random().nextInt(1_000, 2_000);
    assertOutOfBounds(() -> stream.forEach(38, i -> y.set(i, 1)), 37);
    assertOutOfBounds(() -> stream.forEach(37, i -> y.set(i, x.get(i - 1))), -1);
    assertOutOfBounds(() -> stream.forEach(1, i -> y.set(i, x.get(i + far))), far);
    assertOutOfBounds(() -> stream.forEach(37, i -> y.set(x.length() - i, 1)), 37);
    assertOutOfBounds(() -> stream.forEach(5, 9, (i, j) -> grid.set(j, i, 1)), 5);
    assertOutOfBounds(() -> stream.forEach(5, 8, (i, j) -> y.set(i * 8 + j, 1)), 37);
    assertOutOfBounds(() -> stream.forEach(1, i -> y.set(i, empty.get(0))), 0);
    assertOutOfBounds(() -> stream.sum(38, i -> x.get(i)), 37);
    assertOutOfBounds(
        () ->
            stream.forEach(
                5,
                i -> {
                  for (int k = 0; k <= grid.extent(1); k++) {
                    grid.set(i, k, 1);
                  }
                }),
        9);
    assertTrue(rig.device().failure().isEmpty(), "The device failed");
    rig.assertMatchesShadow();
  }

  private static void assertOutOfBounds(Executable call, long number) {
    refuses(IndexOutOfBoundsException.class, call, number);
  }

  @Rule(value = "LAMBDA-4", needs = KERNELS)
  void guardedIndexIsNotWrong(Rig rig) {
    assertAsInPlainJava(
        rig,
        trial -> {
          DeviceArray<Integer> x = trial.noise(INT32, 37);
          DeviceArray<Integer> y = trial.noise(INT32, 37);
          DeviceArray<Integer> empty = trial.noise(INT32, 1).subBuffer(0, 0);
          trial.stream()
              .forEach(
                  64,
                  i -> {
                    if (i >= y.length()) {
                      return;
                    }
                    int total = i > 0 ? x.get(i - 1) : x.get(Math.min(i + 99, 36));
                    for (long k = 0; k < empty.length(); k++) {
                      total += empty.get(k) + x.get(k - 1);
                    }
                    for (long k = i; k < i + 9 && k < x.length(); k++) {
                      total += x.get(k);
                    }
                    y.set(i, x.get(i) == 123_456_789 ? x.get(i + 1) : total);
                  });
        });
  }

  @Rule(value = "LAMBDA-8", needs = KERNELS)
  void twoWritersOfOneElementAreNamed(Rig rig) {
    Device device = checkingRaces(rig);
    DeviceArray<Integer> y = rig.keep(device.allocate(INT32, ITEMS + 100)).named("heights");
    assertRaces(device.defaultStream(), i -> y.set((i == 873 ? 214 : i) + 100, 1), 314);
  }

  @Rule(value = "LAMBDA-8", needs = KERNELS)
  void readerAndWriterOfOneElementAreNamed(Rig rig) {
    for (long[] items : new long[][] {{214, 873}, {873, 214}}) {
      Device device = checkingRaces(rig);
      DeviceArray<Integer> y = rig.keep(device.allocate(INT32, ITEMS + 100)).named("heights");
      long reader = items[0];
      long writer = items[1];
      assertRaces(
          device.defaultStream(),
          i -> y.set(i + 100, y.get((i == reader ? writer : i) + 100) + 1),
          writer + 100);
    }
  }

  /** Checks that the report names the array, the element, and items 214 and 873. */
  private static void assertRaces(Stream stream, Body1 body, long element) {
    DeviceException failure =
        assertThrows(
            DeviceException.class,
            () -> {
              stream.forEach(ITEMS, body);
              stream.synchronize();
            });
    assertMentions(messages(failure), "heights", element, 214, 873);
  }

  @Rule(value = "LAMBDA-8", needs = KERNELS)
  void sharedReadsOwnElementsAndAtomicAddsAreNoRace(Rig rig) {
    Trial.compare(
        checkingRaces(rig),
        rig.seed(),
        trial -> {
          DeviceArray<Integer> y = trial.noise(INT32, ITEMS + 1);
          DeviceArray<Integer> bins = trial.noise(INT32, 4);
          DeviceArray<Integer> pairs = trial.noise(INT32, ITEMS, 2);
          DeviceArray<Integer> left = pairs.select(1, 0);
          DeviceArray<Integer> right = pairs.select(1, 1);
          for (int shift = 0; shift < 2; shift++) {
            long offset = shift;
            trial.stream()
                .forEach(
                    ITEMS,
                    i -> {
                      long own = (i + offset) % ITEMS;
                      y.set(own, y.get(own) + y.get(ITEMS));
                      y.set(own, y.get(own) * 3);
                      bins.atomicAdd(i & 3, 1);
                      left.set(i, right.get(ITEMS - 1 - i));
                    });
          }
          trial.result("The sum", trial.stream().sum(ITEMS, i -> y.get(i) + y.get(0)));
          trial.stream().scan(ITEMS, i -> y.get(i), (p, q) -> p * 3 + q, left);
        });
  }

  private static Device checkingRaces(Rig rig) {
    requireJavaKernels(rig);
    return rig.keep(Ferry.open(rig.backend(), rig.info().index(), Rig.options().withRaceCheck()));
  }
}
