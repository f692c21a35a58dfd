package dev.ferry.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.ferry.Access;
import dev.ferry.Capability;
import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.Event;
import dev.ferry.ExactSum;
import dev.ferry.HostArray;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import dev.ferry.Priority;
import dev.ferry.Recording;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Sound and unsound values of every type that the API takes, and the objects that it gives. */
final class WildValues {
  private static final long[] LONGS = {
    0,
    0,
    1,
    1,
    2,
    3,
    4,
    6,
    24,
    25,
    -1,
    1L << 31,
    1L << 32,
    1L << 40,
    1L << 62,
    Long.MAX_VALUE / 2,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };
  private static final int[] INTS = {
    0, 0, 0, 1, 1, 2, 8, 32, -1, Integer.MAX_VALUE, Integer.MIN_VALUE
  };
  private static final float[] FLOATS = {0, -1, 2.5f, Float.NaN, Float.NEGATIVE_INFINITY};
  private static final int KEPT_RESULTS = 40;

  private final SplittableRandom random;
  private final List<Object> values = new ArrayList<>();
  private final Map<Class<?>, List<Object>> results = new LinkedHashMap<>();

  WildValues(SplittableRandom random) {
    this.random = random;
    add(0, 7, 7L, 1.5f, Double.NaN, (byte) 1, (short) 1, new ComplexFloat(1, 2), new Object());
    add(new ComplexDouble(3, Double.NaN), ExactSum.ZERO, ExactSum.of(Double.NaN), BigInteger.TEN);
    add("", " ", "x", "step", "cpu", "cpu:-1", "cpu:99999999999", ",:,", "%s%n", "\0", "a\"b\\\n");
    add(Duration.ZERO, Duration.ofSeconds(Long.MAX_VALUE), Duration.ofSeconds(Long.MIN_VALUE));
    add(new byte[0], new short[3], new int[24], new long[1], new float[6], new double[4]);
    add(Long.class, String.class, MemorySegment.class, Arena.class);
    add(MemorySegment.NULL, MemorySegment.ofArray(new byte[7]));
    add(MemorySegment.ofArray(new int[24]).asReadOnly(), Arena.ofAuto().allocate(97).asSlice(1));
    try (Arena ended = Arena.ofConfined()) {
      add(ended.allocate(96));
    }
    add(CompletableFuture.supplyAsync(() -> Arena.ofConfined().allocate(96)).join());
    values.addAll(DataType.values());
    for (Class<?> type : List.of(Layout.class, Access.class, Priority.class, Capability.class)) {
      add(type.getEnumConstants());
    }
    add((Object[]) DeviceInfo.Kind.values());
    add(impostor(HostArray.class), impostor(DeviceArray.class), impostor(Event.class));
    add(impostor(Recording.class));
  }

  void add(Object... more) {
    values.addAll(List.of(more));
  }

  /** Lets later calls build on a result, so that wild views are viewed and copied in turn. */
  void keep(Object result) {
    List<Object> kept = results.computeIfAbsent(result.getClass(), _ -> new ArrayList<>());
    if (kept.size() < KEPT_RESULTS) {
      kept.add(result);
    } else {
      kept.set(random.nextInt(KEPT_RESULTS), result);
    }
  }

  /** Returns one of Ferry's own objects to call a method on. */
  Object receiver(Class<?> type) {
    Object value = pick(type);
    return Proxy.isProxyClass(value.getClass()) ? receiver(type) : value;
  }

  @Nullable Object argument(Class<?> type) {
    if (type == long.class) {
      return LONGS[random.nextInt(LONGS.length)];
    } else if (type == int.class) {
      return INTS[random.nextInt(INTS.length)];
    } else if (type == float.class || type == double.class) {
      return FLOATS[random.nextInt(FLOATS.length)];
    } else if (random.nextInt(20) == 0) {
      return null;
    } else if (type == long[].class) {
      return LongStream.generate(() -> (long) argument(long.class)).limit(count()).toArray();
    } else if (type == int[].class) {
      return IntStream.generate(() -> (int) argument(int.class)).limit(count()).toArray();
    } else if (type == Object[].class) {
      return new Object[] {argument(Number.class), argument(NdArray.class)};
    } else if (type == List.class) {
      return Collections.nCopies(random.nextInt(3), argument(NdArray.class));
    }
    return pick(type == Object.class && random.nextBoolean() ? Integer.class : type);
  }

  private int count() {
    return random.nextInt(10) == 0 ? 9 : random.nextInt(4);
  }

  private Object pick(Class<?> type) {
    List<Object> fitting = new ArrayList<>(values);
    if (random.nextBoolean()) {
      results.values().forEach(fitting::addAll);
    }
    fitting.removeIf(value -> !type.isInstance(value));
    assertFalse(fitting.isEmpty(), () -> "Add a value of " + type);
    return fitting.get(random.nextInt(fitting.size()));
  }

  private static Object impostor(Class<?> type) {
    return Proxy.newProxyInstance(
        type.getClassLoader(),
        new Class<?>[] {type},
        (_, method, _) -> {
          assertEquals("toString", method.getName(), "Ferry called an object that it did not make");
          return "an impostor";
        });
  }
}
