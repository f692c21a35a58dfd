package dev.ferry.system.programs;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT32;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.ferry.Access;
import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.ExactSum;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Layout;
import dev.ferry.Loan;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.blas.Blas;
import dev.ferry.interchange.Npy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A use of one feature on arrays of its own, which checks all that it gets back. The fault, stress
 * and endurance tests all run these.
 */
public enum Errand {
  FOR_EACH(Capability.KERNELS),
  REDUCE(Capability.KERNELS),
  SCAN(Capability.KERNELS),
  SUM(Capability.KERNELS),
  RECORDED_LAMBDAS(Capability.KERNELS),
  PRODUCT(Capability.KERNELS),
  CONVERT(null),
  FILE(null),
  LOAN(Capability.INTEROP),
  PIN(Capability.PIN),
  ADOPT(Capability.ADOPT);

  private static final int LENGTH = 300;

  private final @Nullable Capability need;

  Errand(@Nullable Capability need) {
    this.need = need;
  }

  /** Returns whether a device with kernels compiles one for it. */
  public boolean compiles() {
    return need == Capability.KERNELS || this == CONVERT;
  }

  /** Returns whether it can run on {@code device}. Only on cpu can a test make memory to adopt. */
  public boolean suits(Device device) {
    return (need == null || device.info().supports(need)) && (this != ADOPT || isCpu(device));
  }

  private static boolean isCpu(Device device) {
    return device.info().backend().equals("cpu");
  }

  /** Runs it on {@code stream}. The default stream brings its input and fetches its results. */
  public void run(Stream stream, RandomGenerator random) {
    int[] values = random.ints(LENGTH, 0, LENGTH).toArray();
    try (DeviceArray<Integer> x = stream.device().copyOf(HostArray.of(values));
        DeviceArray<Integer> y = stream.copyOf(x)) {
      switch (this) {
        case FOR_EACH -> {
          lookUp(stream, x, y);
          assertArrayEquals(lookedUp(values), y.toIntArray());
        }
        case REDUCE ->
            assertEquals(total(values), stream.reduce(LENGTH, i -> x.get(i), 0, Integer::sum));
        case SCAN -> {
          stream.scan(LENGTH, i -> x.get(i), Integer::sum, y);
          Arrays.parallelPrefix(values, Integer::sum);
          assertArrayEquals(values, y.toIntArray());
        }
        case SUM -> assertEquals(ExactSum.of(total(values)), stream.sum(LENGTH, i -> x.get(i)));
        case RECORDED_LAMBDAS -> replay(stream, values, x, y);
        case PRODUCT -> multiply(stream, values[0]);
        case CONVERT -> {
          long[] wide = new long[LENGTH];
          stream.convert(x, HostArray.of(wide));
          assertArrayEquals(Arrays.stream(values).asLongStream().toArray(), wide);
        }
        case FILE -> saveAndLoad(stream, values, x);
        case LOAN -> lend(stream, values, y);
        case PIN -> pin(stream, values, x);
        case ADOPT -> adopt(stream, values, x);
      }
    }
  }

  /** No proof covers an index that is read from an array, so the launch is one that may fail. */
  private static void lookUp(Stream stream, DeviceArray<Integer> x, DeviceArray<Integer> y) {
    stream.forEach(LENGTH, i -> y.set(i, x.get(x.get(i))));
  }

  private static int[] lookedUp(int[] values) {
    return Arrays.stream(values).map(index -> values[index]).toArray();
  }

  private static int total(int[] values) {
    return Arrays.stream(values).sum();
  }

  private static void replay(
      Stream stream, int[] values, DeviceArray<Integer> x, DeviceArray<Integer> y) {
    try (Recording recording =
        stream
            .device()
            .record(
                recorder -> {
                  lookUp(recorder, x, y);
                  recorder.reduceInto(LENGTH, i -> x.get(i), 0, Integer::sum, y.subBuffer(0, 1));
                })) {
      stream.replay(recording);
      stream.device().defaultStream().replay(recording);
    }
    int[] expected = lookedUp(values);
    expected[0] = total(values);
    assertArrayEquals(expected, y.toIntArray());
  }

  /** The operand has gaps both ways, so that a library needs it packed. The sums are exact. */
  private static void multiply(Stream stream, float first) {
    Device device = stream.device();
    HostArray<Float> rows = HostArray.of(new float[] {first, -1, 2, -1, 3, -1, 4, -1});
    try (DeviceArray<Float> wide = stream.copyOf(rows.reshape(2, 4));
        DeviceArray<Float> c = device.allocate(FLOAT32, 2, 2)) {
      DeviceArray<Float> a = wide.slice(1, 0, 4, 2);
      Blas.portable(device).gemm(stream, 1f, a, a, 0f, c);
      // CLBlast compiles for seconds on each device, and cuBLAS needs a GPU.
      if (isCpu(device)) {
        Blas.of(device).gemm(stream, 2f, a, a, -1f, c);
      }
      float[] square = {first * first + 6, 2 * first + 8, 3 * first + 12, 22};
      assertArrayEquals(square, c.toFloatArray());
    }
  }

  private static void saveAndLoad(Stream stream, int[] values, DeviceArray<Integer> x) {
    try {
      Path file = Files.createTempFile("errand", ".npy");
      try {
        Npy.write(stream, x.reshape(3, LENGTH / 3).transpose(), file);
        try (DeviceArray<Integer> loaded = Npy.read(stream, file, INT32)) {
          assertArrayEquals(values, loaded.transpose().toIntArray());
        }
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void lend(Stream stream, int[] values, DeviceArray<Integer> y) {
    try (Loan loan = stream.lend(y, Access.READ_WRITE)) {
      assertNotEquals(0L, loan.memory(y, Long.class));
      loan.segment().ifPresent(bytes -> bytes.setAtIndex(JAVA_INT, 1, --values[1]));
    }
    assertArrayEquals(values, y.toIntArray());
  }

  private static void pin(Stream stream, int[] values, DeviceArray<Integer> x) {
    MemorySegment bytes = foreignBytes();
    try (HostPinnedArray<Integer> pinned = stream.device().pin(HostArray.of(INT32, bytes))) {
      stream.copy(x, pinned);
      assertArrayEquals(values, pinned.toIntArray());
    }
  }

  private static void adopt(Stream stream, int[] values, DeviceArray<Integer> x) {
    try (DeviceArray<Integer> adopted =
        stream.device().adopt(foreignBytes(), () -> {}, INT32, Layout.ROW_MAJOR, LENGTH)) {
      stream.copy(x, adopted);
      assertArrayEquals(values, adopted.toIntArray());
    }
  }

  /** The collector frees them, since a failed device may use them until it closes. */
  private static MemorySegment foreignBytes() {
    return Arena.ofAuto().allocate(JAVA_INT, LENGTH);
  }
}
