package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.WRITE_ONLY;
import static dev.ferry.Capability.FLOAT64_KERNELS;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Kind.PLAIN;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rules.Steps.computed;
import static dev.ferry.tck.rules.Steps.recycled;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.primitives.Ints;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.NdArray;
import dev.ferry.tck.rig.Crowd;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import dev.ferry.tck.rig.Skip;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Launches: their items, arguments and arithmetic. */
final class KernelRules {

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void bodyRunsOnceForEachItemAtAnyOffset(Rig rig) {
    int most = rig.fit(300 * KIB) / 4 - 9;
    Shadowed<Integer> x = rig.noise(DEVICE, INT32, most + 9);
    for (int items : new int[] {1, 257, 1024, most}) {
      Kernels.add(rig, rig.stream(), rig.random().nextInt(), x.subBuffer(1 + items % 7, items));
      rig.assertMatchesShadow();
    }
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void indexHasSixtyFourBitsAndUnwrittenElementsStay(Rig rig) {
    Shadowed<Long> x = rig.noise(DEVICE, INT64, 300);
    assertIndices(rig, x, 100, 250);
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void moreItemsThanThirtyTwoBitsCount(Rig rig) {
    if (!rig.isThorough() && (rig.isReduced() || timeOfIdleItems(rig, 1 << 24).toMillis() > 5)) {
      throw Skip.notRun(
          "It runs long on this device. Add --thorough, or -Dferry.tck.thorough=true.");
    }
    assertIndices(rig, rig.noise(DEVICE, INT64, 300), (1L << 32) - 100, 250);
  }

  private static Duration timeOfIdleItems(Rig rig, long items) {
    DeviceArray<Long> x = rig.allocate(INT64, 1);
    long least = Long.MAX_VALUE;
    for (int attempt = 0; attempt < 3; attempt++) {
      long start = System.nanoTime();
      rig.stream().launch(Kernels.INDEX, items, items, x);
      rig.stream().synchronize();
      least = Math.min(least, System.nanoTime() - start);
    }
    return Duration.ofNanos(least);
  }

  private static void assertIndices(Rig rig, Shadowed<Long> x, long first, int count) {
    rig.stream().launch(Kernels.INDEX, first + count, first, x.array().withAccess(WRITE_ONLY));
    x.subBuffer(0, count)
        .expectCopyOf(computed(rig, PLAIN, INT64, count, k -> (first + k) * Kernels.INDEX_FACTOR));
    rig.assertMatchesShadow();
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void scalarsAndArraysOfEveryNarrowType(Rig rig) {
    assertEchoes(rig, Kernels.NARROW_ECHO, Kernels.NARROW_TYPES);
  }

  @Rule(
      value = "KERNEL-1",
      needs = {KERNELS, FLOAT64_KERNELS})
  void scalarsAndArraysOfEveryWideType(Rig rig) {
    assertEchoes(rig, Kernels.WIDE_ECHO, Kernels.WIDE_TYPES);
  }

  private static void assertEchoes(Rig rig, Kernel echo, List<DataType<?>> types) {
    List<Object> arguments = new ArrayList<>();
    types.forEach(type -> arguments.addAll(echoArguments(rig, type)));
    rig.stream().launch(echo, 5, arguments.toArray());
    rig.assertMatchesShadow();
  }

  private static <T> List<Object> echoArguments(Rig rig, DataType<T> type) {
    // No exponent is all ones or all zeros, so there is no NaN and no denormal.
    byte[] bytes = rig.bytes(7 * type.byteSize());
    for (int k = 0; k < bytes.length; k++) {
      bytes[k] = (byte) ((bytes[k] & ~0x20) | 0x10);
    }
    T scalar = type.read(MemorySegment.ofArray(bytes), 0);
    Shadowed<T> x = rig.holding(bytes, DEVICE, type, ROW_MAJOR, 7).subBuffer(1, 5);
    Shadowed<T> y = rig.noise(DEVICE, type, 15).subBuffer(3, 10).reshape(ROW_MAJOR, 5, 2);
    y.select(1, 0).expectCopyOf(x);
    y.select(1, 1).expectAll(scalar);
    return List.of(requireNonNull(scalar), x.array().withAccess(READ_ONLY), y.array());
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void axpyOnAMillionFloatsIsExact(Rig rig) {
    int length = rig.fit(4_000_000) / 4;
    float[] xs = new float[length];
    float[] expected = new float[length];
    for (int i = 0; i < length; i++) {
      xs[i] = 4f * (i + 1);
      expected[i] = 8f * (i + 1) + 3;
    }
    Shadowed<Float> x = rig.holding(bytesOf(xs), DEVICE, FLOAT32, ROW_MAJOR, length);
    Shadowed<Float> y = rig.fresh(DEVICE, FLOAT32, ROW_MAJOR, length);
    rig.fill(y, 3f);
    rig.stream().launch(Kernels.AXPY, length, 2, x.array(), y.array());
    y.expectCopyOf(rig.holding(bytesOf(expected), PLAIN, FLOAT32, ROW_MAJOR, length));
    rig.assertMatchesShadow();
  }

  private static byte[] bytesOf(float[] values) {
    return MemorySegment.ofArray(values).toArray(JAVA_BYTE);
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void rolesOrderTheLaunch(Rig rig) {
    Device device = rig.device();
    Shadowed<Float> x = rig.noise(DEVICE, FLOAT32, 99);
    Shadowed<Float> y = rig.noise(DEVICE, FLOAT32, 99);
    Shadowed<Float> twos = computed(rig, PINNED, FLOAT32, 99, _ -> 2f);
    rig.probe().delay(device.uploadStream());
    rig.probe().delay(device.computeStream());
    rig.copy(device.uploadStream(), twos, x);
    rig.copy(device.uploadStream(), twos, y);
    device.computeStream().launch(Kernels.AXPY, 99, 5f, x.array(), y.array());
    y.expectAll(12f);
    rig.fill(x, 0f);
    rig.assertMatchesShadow();
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void unsuitableArgumentsAreRefused(Rig rig) {
    Shadowed<Float> shadowed = rig.noise(DEVICE, FLOAT32, 8);
    NdArray<Float> y = shadowed.array();
    NdArray<Float> x = rig.allocate(FLOAT32, 8);
    for (Object[] arguments :
        new Object[][] {
          {1f, x},
          {1f, x, y, y},
          {2.0, x, y},
          {16_777_217, x, y},
          {"1", x, y},
          {x, x, y},
          {1f, 1f, y},
          {1f, x.reinterpret(INT32), y},
          {1f, x.slice(0, 0, 8, 2), y},
          {1f, rig.allocatePinned(FLOAT32, 8), y},
          {1f, HostArray.of(new float[8]), y},
          {1f, rig.another(Rig.options()).allocate(FLOAT32, 8), y},
          {1f, x.withAccess(WRITE_ONLY), y},
          {1f, x, y.withAccess(READ_ONLY)},
          {1f, x, y.withAccess(WRITE_ONLY)}
        }) {
      assertThrows(
          IllegalArgumentException.class,
          () -> rig.stream().launch(Kernels.AXPY, 4, arguments),
          () -> "axpy with " + Arrays.toString(arguments));
    }
    refuses(
        IllegalArgumentException.class, () -> rig.stream().launch(Kernels.AXPY, -1, 1f, x, y), -1);
    rig.assertMatchesShadow();
  }

  @Rule(value = "KERNEL-2", needs = KERNELS)
  void writtenArgumentOverlapsOnlyItself(Rig rig) {
    Shadowed<Float> array = computed(rig, DEVICE, FLOAT32, 20, i -> i + 1f);
    NdArray<Float> x = array.array();
    refuses(
        IllegalArgumentException.class,
        () -> rig.stream().launch(Kernels.AXPY, 8, 1f, x.subBuffer(0, 8), x.subBuffer(7, 8)));
    rig.stream().launch(Kernels.AXPY, 8, 2f, x.subBuffer(2, 8), x.subBuffer(2, 8));
    array.subBuffer(2, 8).expectEach(value -> 3 * value);
    rig.stream().launch(Kernels.AXPY, 1, 2f, x.subBuffer(10, 1), x.subBuffer(11, 1));
    array.subBuffer(11, 1).expectEach(value -> value + 22);
    rig.assertMatchesShadow();
  }

  @Rule(value = "KERNEL-3", needs = KERNELS)
  void floatMultiplyAddIsNotFused(Rig rig) {
    // The sum cancels the rounded product. Fusing would leave the rounding error.
    float a = rig.random().nextFloat(1, 2);
    Shadowed<Float> x = computed(rig, DEVICE, FLOAT32, 99, _ -> rig.random().nextFloat(1, 2));
    List<Float> xs = x.expected();
    Shadowed<Float> y = computed(rig, DEVICE, FLOAT32, 99, i -> -(a * xs.get(i)));
    rig.stream().launch(Kernels.AXPY, 99, a, x.array(), y.array());
    y.expectAll(0f);
    rig.assertMatchesShadow();
  }

  @Rule(
      value = "KERNEL-3",
      needs = {KERNELS, FLOAT64_KERNELS})
  void doubleMultiplyAddIsNotFused(Rig rig) {
    double a = rig.random().nextDouble(1, 2);
    Shadowed<Double> x = computed(rig, DEVICE, FLOAT64, 99, _ -> rig.random().nextDouble(1, 2));
    List<Double> xs = x.expected();
    Shadowed<Double> y = computed(rig, DEVICE, FLOAT64, 99, i -> -(a * xs.get(i)));
    rig.stream().launch(Kernels.WIDE_AXPY, 99, a, x.array(), y.array());
    y.expectAll(0.0);
    rig.assertMatchesShadow();
  }

  @Rule(value = "KERNEL-3", needs = KERNELS)
  void integerGridIsExact(Rig rig) {
    int length = 129 * 129;
    Shadowed<Integer> grid = rig.noise(DEVICE, INT32, 129, 129);
    rig.stream().launch(Kernels.GRID, length, grid.array());
    int[] values = new int[length];
    rig.stream().copy(grid.array(), HostArray.of(values).reshape(129, 129));
    grid.subBuffer(0, length).expectCopyOf(computed(rig, PLAIN, INT32, length, Kernels::gridValue));
    rig.assertMatchesShadow();
    assertEquals(-16_384, Ints.min(values));
    assertEquals(2_097_152, Ints.max(values));
  }

  @Rule(value = "KERNEL-4", needs = KERNELS)
  void badKernelIsRefusedAndTheDeviceWorksOn(Rig rig) {
    Shadowed<Integer> x = rig.noise(DEVICE, INT32, 4);
    Kernel onlyC = Kernel.builder("misspelt").out("x", INT32).c("x[i] = no_such_name;").build();
    Kernel onlyJava = Kernel.builder("javanese").out("x", INT32).java((_, _, _) -> {}).build();
    boolean onHost = rig.probe().runsOnHost();
    for (int attempt = 0; attempt < 2; attempt++) {
      refuses(
          IllegalArgumentException.class,
          () -> rig.stream().launch(onlyC, 4, x.array()),
          onHost ? "misspelt" : "no_such_name");
    }
    if (!onHost) {
      refuses(
          IllegalArgumentException.class,
          () -> rig.stream().launch(onlyJava, 4, x.array()),
          "javanese");
    }
    // A refusal must leave the compiler fit for a new kernel, and for another thread.
    Kernel again =
        Kernel.builder("add")
            .scalar("n", INT32)
            .inOut("x", INT32)
            .c(Kernels.ADD.cBody().orElseThrow())
            .java(Kernels.ADD.javaBody().orElseThrow())
            .build();
    Crowd.PLATFORM.run(1, _ -> rig.stream().launch(again, 4, 1, x.array()));
    x.expectEach(value -> value + 1);
    rig.assertMatchesShadow();
  }

  @Rule(value = "KERNEL-4", needs = KERNELS)
  void writeToAnInputDoesNotCompile(Rig rig) {
    Shadowed<Integer> x = rig.noise(DEVICE, INT32, 4);
    Kernel writer = Kernel.builder("writer").in("x", INT32).c("x[i] = 1;").build();
    refuses(IllegalArgumentException.class, () -> rig.stream().launch(writer, 4, x.array()));
    rig.assertMatchesShadow();
  }

  @Rule(value = "ARRAY-2", needs = KERNELS)
  void launchOnNoElementsDoesNothing(Rig rig) {
    Shadowed<Integer> parent = rig.noise(DEVICE, INT32, 10);
    rig.stream().launch(Kernels.ADD, 0, 1, parent.array());
    Kernels.add(rig, rig.stream(), 1, parent.subBuffer(10, 0));
    Kernels.add(rig, rig.stream(), 1, rig.fresh(DEVICE, INT32, ROW_MAJOR, 0));
    rig.stream().launch(Kernels.INDEX, 3, 3L, rig.allocate(INT64, 0));
    refuses(IllegalArgumentException.class, () -> rig.stream().launch(Kernels.ADD, 0, 1));
    rig.assertMatchesShadow();
  }

  @Rule(value = "ARRAY-3", needs = KERNELS)
  void kernelsSeeANewArrayAsZero(Rig rig) {
    Kernels.add(rig, rig.stream(), 5, recycled(rig, DEVICE));
    rig.discard(rig.noise(DEVICE, INT64, 300));
    assertIndices(rig, rig.fresh(DEVICE, INT64, ROW_MAJOR, 300), 100, 250);
  }
}
