package dev.ferry.tck.rules;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.DataType.UINT8;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PLAIN;
import static dev.ferry.tck.rig.Rig.MIB;
import static dev.ferry.tck.rules.Steps.computed;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Crowd;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Pace;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import dev.ferry.tck.rig.Skip;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Launches across the borders of a driver's groups, grids, argument buffers and caches. */
final class LaunchRules {
  private static final List<DataType<?>> INTEGERS = List.of(INT8, INT64, UINT8, INT32, INT16);
  private static final int SCALARS = 22;
  private static final int ARRAYS = 9;
  private static final Kernel WIDE = wide();

  /** Their names, parameters, hash codes and first 70,000 characters are the same. */
  private static final List<Kernel> NAMESAKES = List.of(namesake("Aa", 1), namesake("BB", 2));

  private static final Kernel C_ALONE =
      Kernel.builder("alone").inOut("x", INT32).c("x[i] += 7;").build();

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void itemCountsAroundEveryGroupAndGridSize(Rig rig) {
    int room = rig.fit(5 * MIB) / 4;
    Shadowed<Integer> x = rig.noise(DEVICE, INT32, room);
    Set<Integer> counts = new TreeSet<>(List.of(96, 192, 384, 768, 1000, 10_000, 3 * 65_535));
    IntStream.rangeClosed(1, rig.scaled(9, 70, 1100)).forEach(counts::add);
    for (int power = 16; power < room; power *= 2) {
      counts.addAll(List.of(power - 1, power, power + 1));
    }
    // Sums keep every mistake, so one comparison serves all.
    counts.stream()
        .filter(items -> items + 8 <= room)
        .forEach(
            items ->
                Kernels.add(
                    rig, rig.stream(), rig.random().nextInt(), x.subBuffer(items % 5, items)));
    rig.assertMatchesShadow();
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void eachLaunchHasItsOwnArguments(Rig rig) {
    List<Shadowed<Integer>> arrays =
        List.of(rig.noise(DEVICE, INT32, 64), rig.noise(DEVICE, INT32, 64));
    Stream stream = Pace.BUSY.slowStream(rig, "busy");
    int[] choice = new int[4];
    int[] scalars = {1, 0, -1, Integer.MIN_VALUE, 65_537, 16_777_217};
    for (int launch = 0; launch < rig.scaled(60, 300, 3000); launch++) {
      // One of the scalar, the memory, the offset and the count changes, or none does.
      choice[rig.random().nextInt(choice.length)] = rig.random().nextInt(6);
      Kernels.add(
          rig,
          stream,
          scalars[choice[0]],
          arrays.get(choice[1] % 2).subBuffer(4L * choice[2], 1 + choice[3]));
    }
    rig.assertMatchesShadow();
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void thirtyTwoArgumentsKeepTheirPlacesAndSigns(Rig rig) {
    for (int launch = 0; launch < 3; launch++) {
      List<Object> arguments = new ArrayList<>();
      long[] expected = new long[SCALARS + ARRAYS];
      for (int k = 0; k < SCALARS; k++) {
        DataType<?> type = INTEGERS.get(k % INTEGERS.size());
        byte[] bytes = rig.bytes(8);
        if (launch < 2) {
          Arrays.fill(bytes, (byte) -launch);
        }
        arguments.add(type.read(MemorySegment.ofArray(bytes), 0));
        expected[k] = valueOf(type, arguments.getLast());
      }
      for (int k = 0; k < ARRAYS; k++) {
        Shadowed<Long> element = rig.noise(DEVICE, INT64, 20).subBuffer(k, 1);
        arguments.add(element.array());
        expected[SCALARS + k] = element.expected().getFirst();
      }
      Shadowed<Long> y = rig.noise(DEVICE, INT64, expected.length);
      arguments.add(y.array());
      rig.stream().launch(WIDE, 1, arguments.toArray());
      y.expectCopyOf(computed(rig, PLAIN, INT64, expected.length, k -> expected[k]));
      rig.assertMatchesShadowAndClear();
    }
  }

  /** Writes each scalar, and then the first element of each array, as a 64-bit integer. */
  private static Kernel wide() {
    Kernel.Builder kernel = Kernel.builder("wide");
    StringBuilder body = new StringBuilder();
    for (int k = 0; k < SCALARS; k++) {
      kernel.scalar("s" + k, INTEGERS.get(k % INTEGERS.size()));
      body.append("y[%1$s] = s%1$s;\n".formatted(k));
    }
    for (int k = 0; k < ARRAYS; k++) {
      kernel.in("x" + k, INT64);
      body.append("y[%s] = x%s[0];\n".formatted(SCALARS + k, k));
    }
    return kernel
        .out("y", INT64)
        .c(body.toString())
        .java(
            (a, _, _) -> {
              for (int k = 0; k < SCALARS; k++) {
                DataType<?> type = INTEGERS.get(k % INTEGERS.size());
                a.segment("y").setAtIndex(JAVA_LONG, k, valueOf(type, a.scalar("s" + k, type)));
              }
              for (int k = 0; k < ARRAYS; k++) {
                a.segment("y")
                    .setAtIndex(JAVA_LONG, SCALARS + k, a.segment("x" + k).get(JAVA_LONG, 0));
              }
            })
        .build();
  }

  private static long valueOf(DataType<?> type, Object scalar) {
    return ((Number) scalar).longValue() & (type == UINT8 ? 0xff : -1);
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void namesakesThatCompileAtOnceKeepTheirOwnBodies(Rig rig) {
    Shadowed<Integer> rows = rig.noise(DEVICE, INT32, 2, 9);
    Device device = rig.device();
    Crowd.PLATFORM.run(
        2,
        number -> {
          try (Stream stream = device.newStream("thread" + number)) {
            stream.launch(NAMESAKES.get(number), 9, rows.array().select(0, number));
          }
        });
    rows.select(0, 0).expectEach(value -> value ^ 1);
    rows.select(0, 1).expectEach(value -> value ^ 2);
    rig.assertMatchesShadow();
  }

  private static Kernel namesake(String variable, int mask) {
    String comment = "/* %s $1 \\n {0} é */\n".repeat(3600);
    return flipping(
        "add", comment + "const int32_t Aa = 1, BB = 2;\nx[i] ^= " + variable + ";", mask);
  }

  private static Kernel flipping(String name, String body, int mask) {
    return Kernel.builder(name)
        .inOut("x", INT32)
        .c(body)
        .java(
            (a, from, to) -> {
              for (long i = from; i < to; i++) {
                a.segment("x")
                    .setAtIndex(JAVA_INT, i, a.segment("x").getAtIndex(JAVA_INT, i) ^ mask);
              }
            })
        .build();
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void earlyKernelsOutliveLaterOnes(Rig rig) {
    Shadowed<Integer> x = rig.noise(DEVICE, INT32, 300, 2);
    List<Kernel> kernels = new ArrayList<>();
    // A compiler may need a second for each, so the count is what a short time allows.
    long end = System.nanoTime() + Duration.ofMillis(rig.scaled(100, 500, 3000)).toNanos();
    while (kernels.size() < 2 || (kernels.size() < 300 && System.nanoTime() - end < 0)) {
      int row = kernels.size();
      kernels.add(flipping("flip" + row, "x[i] ^= %s;".formatted(row + 1), row + 1));
      rig.stream().launch(kernels.getLast(), 1, x.array().select(0, row));
    }
    for (int row = 0; row < kernels.size(); row++) {
      int mask = row + 1;
      rig.stream().launch(kernels.get(row), 1, x.array().select(0, row).subBuffer(1, 1));
      x.select(0, row).expectEach(value -> value ^ mask);
    }
    rig.assertMatchesShadow();
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void kernelWithACBodyAloneRuns(Rig rig) {
    if (rig.probe().runsOnHost()) {
      throw Skip.notApplicable("Driver.runsOnHost: the device runs Java bodies, not C");
    }
    Shadowed<Integer> x = computed(rig, DEVICE, INT32, 99, i -> i * i).subBuffer(3, 90);
    rig.stream().launch(C_ALONE, 90, x.array());
    x.expectEach(value -> value + 7);
    rig.assertMatchesShadow();
  }
}
