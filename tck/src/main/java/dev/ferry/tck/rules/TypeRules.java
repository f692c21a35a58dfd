package dev.ferry.tck.rules;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.Capability.UNSIGNED_KERNELS;
import static dev.ferry.DataType.BOOL;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.UINT16;
import static dev.ferry.DataType.UINT32;
import static dev.ferry.DataType.UINT64;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rules.Steps.computed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.Kernel;
import dev.ferry.NdArray;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** The unsigned types and {@code BOOL}, wherever their meaning differs from their bits. */
final class TypeRules {
  /** Each comparison and division gives another answer if a type is taken as signed. */
  private static final Kernel UNSIGNED =
      Kernel.builder("unsigned")
          .scalar("s", UINT16)
          .scalar("n", UINT32)
          .scalar("l", UINT64)
          .scalar("flag", BOOL)
          .inOut("shorts", UINT16)
          .inOut("ints", UINT32)
          .inOut("longs", UINT64)
          .inOut("flags", BOOL)
          .c("shorts[i] /= s; ints[i] /= n; longs[i] /= l; flags[i] = flags[i] && flag;")
          .java(TypeRules::divide)
          .build();

  private static void divide(Kernel.Arguments a, long from, long to) {
    int s = Short.toUnsignedInt(a.scalar("s", UINT16));
    for (long i = from; i < to; i++) {
      update(a, "shorts", UINT16, i, x -> (short) (Short.toUnsignedInt(x) / s));
      update(a, "ints", UINT32, i, x -> Integer.divideUnsigned(x, a.scalar("n", UINT32)));
      update(a, "longs", UINT64, i, x -> Long.divideUnsigned(x, a.scalar("l", UINT64)));
      update(a, "flags", BOOL, i, x -> x && a.scalar("flag", BOOL));
    }
  }

  private static <T> void update(
      Kernel.Arguments a, String name, DataType<T> type, long i, UnaryOperator<T> change) {
    long at = i * type.byteSize();
    type.write(a.segment(name), at, change.apply(type.read(a.segment(name), at)));
  }

  /** Launches a C kernel on all four types, and checks its results. */
  static void launchUnsigned(Rig rig) {
    Shadowed<Short> shorts = rig.noise(DEVICE, UINT16, 33);
    Shadowed<Integer> ints = rig.noise(DEVICE, UINT32, 33);
    Shadowed<Long> longs = rig.noise(DEVICE, UINT64, 33);
    Shadowed<Boolean> flags = rig.noise(DEVICE, BOOL, 33);
    Object[] arguments = {
      (short) 40_000,
      -2_000_000_000,
      7,
      true,
      shorts.array(),
      ints.array(),
      longs.array(),
      flags.array()
    };
    rig.stream().launch(UNSIGNED, 33, arguments);
    shorts.expectEach(x -> (short) (Short.toUnsignedInt(x) / 40_000));
    ints.expectEach(x -> Integer.divideUnsigned(x, -2_000_000_000));
    longs.expectEach(x -> Long.divideUnsigned(x, 7));
    flags.expectEach(x -> x);
    rig.assertMatchesShadow();

    arguments[2] = -7;
    refuses(IllegalArgumentException.class, () -> rig.stream().launch(UNSIGNED, 33, arguments), -7);
  }

  @Rule(
      value = "KERNEL-1",
      needs = {KERNELS, UNSIGNED_KERNELS})
  void unsignedScalarsAndArraysAreUnsigned(Rig rig) {
    launchUnsigned(rig);
  }

  @Rule("TYPE-1")
  void anyByteButZeroIsTrueAndCopiesKeepIt(Rig rig, Kind kind) {
    byte[] bytes = {0, 1, 2, -128, -1};
    NdArray<Boolean> flags = rig.holding(bytes, kind, BOOL, ROW_MAJOR, 5).array();
    DeviceArray<Boolean> copy = rig.keep(rig.device().copyOf(flags));
    assertEquals("[false  true  true  true  true]", copy.preview());
    rig.stream().fill(copy.subBuffer(0, 1), true);
    copy.set(1, false);
    assertArrayEquals(new byte[] {1, 0, 2, -128, -1}, copy.toByteArray());
  }

  @Rule(value = "TYPE-1", needs = KERNELS)
  void lambdasTakeAllFourTypes(Rig rig) {
    byte[] bytes = {0, 1, 2, -128, -1};
    DeviceArray<Boolean> flags = rig.holding(bytes, DEVICE, BOOL, ROW_MAJOR, 5).onDevice();
    DeviceArray<Short> shorts = computed(rig, DEVICE, UINT16, 5, k -> (short) -k).onDevice();
    DeviceArray<Integer> ints = computed(rig, DEVICE, UINT32, 5, k -> -k).onDevice();
    DeviceArray<Long> longs = rig.allocate(UINT64, 5);
    boolean wanted = bytes.length > 0;
    rig.stream()
        .forEach(
            5,
            i -> {
              long sum = Short.toUnsignedLong(shorts.get(i)) + Integer.toUnsignedLong(ints.get(i));
              longs.set(i, flags.get(i) == wanted ? sum : -1);
              flags.set(i, flags.get(i) ^ wanted);
            });
    assertArrayEquals(
        LongStream.range(0, 5).map(k -> k == 0 ? -1 : (1L << 32) + (1 << 16) - 2 * k).toArray(),
        longs.toLongArray());
    assertArrayEquals(new byte[] {1, 0, 0, 0, 0}, flags.toByteArray());
  }

  @Rule("TYPE-1")
  void convertCountsUnsignedTypesAsUnsigned(Rig rig) {
    long nearTie = Long.MIN_VALUE + (1L << 39) + 1;
    assertConverts(
        rig, UINT64, List.of(-1L, nearTie, 5L), FLOAT32, List.of(0x1p64f, 0x1.000002p63f, 5f));
    assertConverts(
        rig,
        FLOAT32,
        List.of(0x1.8p63f, 1e30f, 2.9f, Float.NaN),
        UINT64,
        List.of(3L << 62, -1L, 2L, 0L));
    assertConverts(
        rig, FLOAT32, List.of(-0f, Float.MIN_VALUE, Float.NaN), BOOL, List.of(false, true, true));
    if (!rig.isReduced()) {
      assertConverts(rig, FLOAT32, List.of(3e9f), UINT32, List.of((int) 3_000_000_000L));
      assertConverts(rig, UINT16, List.of((short) -1), UINT32, List.of(65_535));
      assertConverts(rig, UINT32, List.of(-1), FLOAT64, List.of(4_294_967_295.0));
      assertConverts(rig, BOOL, List.of(true, false), INT64, List.of(1L, 0L));
    }
  }

  private static <S, T> void assertConverts(
      Rig rig, DataType<S> from, List<S> values, DataType<T> to, List<T> expected) {
    NdArray<S> source = computed(rig, DEVICE, from, values.size(), values::get).array();
    DeviceArray<T> target = rig.allocate(to, values.size());
    rig.stream().convert(source, target);
    assertEquals(
        expected,
        LongStream.range(0, values.size()).mapToObj(target::get).toList(),
        from + " to " + to);
  }
}
