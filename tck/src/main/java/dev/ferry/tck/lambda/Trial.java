package dev.ferry.tck.lambda;

import static dev.ferry.DataType.INT8;
import static dev.ferry.Layout.ROW_MAJOR;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Layout;
import dev.ferry.Stream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One run of some kernels, on a device or in {@link PlainJava}, and the arrays that they use. */
public final class Trial {
  private final @Nullable Device device;
  private final RandomGenerator random;
  private final List<DeviceArray<?>> arrays = new ArrayList<>();
  private final List<byte[]> storages = new ArrayList<>();
  private final List<String> results = new ArrayList<>();

  private Trial(@Nullable Device device, long seed) {
    this.device = device;
    random = new SplittableRandom(seed);
  }

  /**
   * Runs {@code steps} in plain Java and on {@code device}, from one seed. Fails unless the results
   * and every element of every array are the same, NaN payloads apart.
   */
  public static void compare(Device device, long seed, Consumer<Trial> steps) {
    Trial expected = inPlainJava(seed, steps);
    Trial actual = on(device, seed, steps);
    for (int k = 0; k < expected.results.size(); k++) {
      assertEquals(expected.results.get(k), actual.results.get(k));
    }
    for (int k = 0; k < expected.arrays.size(); k++) {
      assertSameElements(
          "array " + k, expected.arrays.get(k), expected.storages.get(k), actual.storages.get(k));
    }
  }

  /** Runs {@code steps} in plain Java alone. */
  public static Trial inPlainJava(long seed, Consumer<Trial> steps) {
    Trial trial = new Trial(null, seed);
    steps.accept(trial);
    return trial;
  }

  /** Runs {@code steps} on {@code device} alone, then reads back and closes their arrays. */
  public static Trial on(Device device, long seed, Consumer<Trial> steps) {
    Trial trial = new Trial(device, seed);
    try {
      steps.accept(trial);
      device.synchronize();
      for (int k = 0; k < trial.arrays.size(); k++) {
        trial.stream()
            .copy(trial.arrays.get(k).reinterpret(INT8), HostArray.of(trial.storages.get(k)));
      }
      return trial;
    } finally {
      trial.arrays.forEach(DeviceArray::close);
    }
  }

  private static void assertSameElements(
      String what, DeviceArray<?> array, byte[] expected, byte[] actual) {
    DataType<?> type = array.type();
    for (int k = 0; k < array.length(); k++) {
      long at = (long) k * type.byteSize();
      Object wanted = type.read(MemorySegment.ofArray(expected), at);
      Object found = type.read(MemorySegment.ofArray(actual), at);
      if (!wanted.equals(found)) {
        long[] index = array.extents();
        for (int axis = 0; axis < index.length; axis++) {
          index[axis] = k / array.stride(axis) % array.extent(axis);
        }
        fail(
            "The first wrong element of %s (%s %s) is at %s: plain Java gives %s, but it was %s."
                .formatted(
                    what,
                    type,
                    Arrays.toString(array.extents()),
                    Arrays.toString(index),
                    wanted,
                    found));
      }
    }
  }

  /** Returns the stream to run kernels on. */
  public Stream stream() {
    return device == null ? PlainJava.stream() : device.defaultStream();
  }

  /** Returns the noise, which is the same in both runs. */
  public RandomGenerator random() {
    return random;
  }

  /** Notes a box or a record that both runs must give. */
  public void result(String what, Object value) {
    results.add(what + " is " + value);
  }

  /** Returns a row-major array of edge values and random bits. */
  public <T> DeviceArray<T> noise(DataType<T> type, long... extents) {
    return noise(type, ROW_MAJOR, extents);
  }

  /** Returns an array of edge values and random bits. */
  public <T> DeviceArray<T> noise(DataType<T> type, Layout layout, long... extents) {
    return holding(type, _ -> element(type, random, 0, Operands.PAIRS), layout, extents);
  }

  /** Returns operand number {@code position} of {@code length} items, as in {@link Operands}. */
  public <T> DeviceArray<T> operand(DataType<T> type, int position, long length) {
    return computed(type, length, item -> element(type, random, position, item));
  }

  /** Returns an array of rank 1 with the given elements. */
  public <T> DeviceArray<T> computed(DataType<T> type, long length, IntFunction<T> element) {
    return holding(type, element, ROW_MAJOR, length);
  }

  private <T> DeviceArray<T> holding(
      DataType<T> type, IntFunction<T> element, Layout layout, long... extents) {
    int length = Math.toIntExact(Arrays.stream(extents).reduce(1, Math::multiplyExact));
    byte[] storage = new byte[length * type.byteSize()];
    MemorySegment bytes = MemorySegment.ofArray(storage);
    for (int k = 0; k < length; k++) {
      type.write(bytes, (long) k * type.byteSize(), element.apply(k));
    }
    HostArray<T> host = HostArray.of(type, bytes).reshape(layout, extents);
    DeviceArray<T> array = device == null ? PlainJava.array(host) : device.copyOf(host);
    arrays.add(array);
    storages.add(storage);
    return array;
  }

  /** Returns an element of {@code type} that is made of {@link Operands}. */
  public static <T> T element(DataType<T> type, RandomGenerator random, int position, int item) {
    Class<T> box = type.javaType();
    Object value =
        switch (box.getSimpleName()) {
          case "Boolean" -> Operands.ofInt(random, position, item) % 2 != 0;
          case "Byte" -> (byte) Operands.ofInt(random, position, item);
          case "Short" -> (short) Operands.ofInt(random, position, item);
          case "Integer" -> Operands.ofInt(random, position, item);
          case "Long" -> Operands.ofLong(random, position, item);
          case "Float" -> Operands.ofFloat(random, position, item);
          case "Double" -> Operands.ofDouble(random, position, item);
          case "ComplexFloat" ->
              new ComplexFloat(
                  Operands.ofFloat(random, position, item), Operands.ofFloat(random, 2, item));
          case "ComplexDouble" ->
              new ComplexDouble(
                  Operands.ofDouble(random, position, item), Operands.ofDouble(random, 2, item));
          default -> throw new IllegalArgumentException("There are no operands of " + type);
        };
    return box.cast(value);
  }
}
