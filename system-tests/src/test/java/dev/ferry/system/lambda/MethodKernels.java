package dev.ferry.system.lambda;

import static dev.ferry.DataType.INT64;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.primitives.Primitives;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.lambda.Operands;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/**
 * Kernels that call methods of numbers, many in each, and the comparison with the JVM. Every
 * operand and result travels as a long. Item i of method m has its operands at {@code [m, 1..3,
 * i]}, and runs if {@code [m, 0, i]} is not 0.
 */
final class MethodKernels {
  private static final int ROWS = 4;

  private final List<List<Method>> groups;
  private final Class<?> kernels;

  /** Compiles a kernel for each group, against what {@code folder} holds. */
  MethodKernels(Path folder, ClassLoader loader, List<List<Method>> groups)
      throws IOException, ClassNotFoundException {
    this.groups = groups;
    String source =
        IntStream.range(0, groups.size())
            .mapToObj(this::kernelSource)
            .collect(joining("", "import dev.ferry.*;\npublic class Calls {\n", "}"));
    Javac.compile(folder, Map.of("Calls", source));
    kernels = loader.loadClass("Calls");
  }

  private String kernelSource(int group) {
    StringBuilder calls = new StringBuilder();
    for (int m = 0; m < groups.get(group).size(); m++) {
      Method method = groups.get(group).get(m);
      List<String> operands = new ArrayList<>();
      for (Class<?> type : operandTypes(method)) {
        operands.add(
            decoding(type).formatted("in.get(%s, %s, i)".formatted(m, operands.size() + 1)));
      }
      String owner = method.getDeclaringClass().getCanonicalName();
      String target =
          Modifier.isStatic(method.getModifiers())
              ? owner
              : owner + ".valueOf(" + operands.removeFirst() + ")";
      String call = target + "." + method.getName() + "(" + String.join(", ", operands) + ")";
      calls.append(
          "if (in.get(%s, 0, i) != 0) out.set(%1$s, i, %s);\n"
              .formatted(m, encoding(method.getReturnType()).formatted(call)));
    }
    return """
    public static void run%s(Stream stream, DeviceArray<Long> in, DeviceArray<Long> out) {
    stream.forEach(out.extent(1), i -> {
    %s});
    }
    """
        .formatted(group, calls);
  }

  private static List<Class<?>> operandTypes(Method method) {
    List<Class<?>> types = new ArrayList<>(List.of(method.getParameterTypes()));
    if (!Modifier.isStatic(method.getModifiers())) {
      types.addFirst(method.getDeclaringClass());
    }
    return types;
  }

  /** Returns the name of a primitive type, or of the one that a box holds. */
  private static String primitive(Class<?> type) {
    return Primitives.unwrap(type).getName();
  }

  private static String decoding(Class<?> type) {
    return switch (primitive(type)) {
      case "float" -> "Float.intBitsToFloat((int) (long) %s)";
      case "double" -> "Double.longBitsToDouble(%s)";
      default -> "(" + primitive(type) + ") (long) %s";
    };
  }

  private static String encoding(Class<?> type) {
    return switch (primitive(type)) {
      case "float" -> "(long) Float.floatToIntBits(%s)";
      case "double" -> "Double.doubleToLongBits(%s)";
      case "boolean" -> "%s ? 1L : 0L";
      default -> "(long) %s";
    };
  }

  private static long word(Object value) {
    return switch (value) {
      case Float real -> Float.floatToIntBits(real);
      case Double real -> Double.doubleToLongBits(real);
      case Boolean truth -> truth ? 1 : 0;
      default -> ((Number) value).longValue();
    };
  }

  private static Object operand(Class<?> type, RandomGenerator random, int position, int item) {
    return switch (primitive(type)) {
      case "short" -> (short) Operands.ofInt(random, position, item);
      case "int" -> Operands.ofInt(random, position, item);
      case "long" -> Operands.ofLong(random, position, item);
      case "float" -> Operands.ofFloat(random, position, item);
      case "double" -> Operands.ofDouble(random, position, item);
      default -> throw new IllegalArgumentException("There are no operands of " + type);
    };
  }

  /** Calls the method on the JVM, and StrictMath's in place of Math's. */
  private static Object onTheJvm(Method method, Object[] operands)
      throws ReflectiveOperationException {
    if (!Modifier.isStatic(method.getModifiers())) {
      return method.invoke(operands[0], Arrays.copyOfRange(operands, 1, operands.length));
    }
    return (method.getDeclaringClass() == Math.class
            ? StrictMath.class.getMethod(method.getName(), method.getParameterTypes())
            : method)
        .invoke(null, operands);
  }

  private static Object[] operands(Method method, RandomGenerator random, int item) {
    List<Class<?>> types = operandTypes(method);
    return IntStream.range(0, types.size())
        .mapToObj(position -> operand(types.get(position), random, position, item))
        .toArray();
  }

  /** Returns whether the result would show a NaN's payload, which LAMBDA-1 leaves out. */
  private static boolean showsPayload(Method method, Object[] operands) {
    return method.getName().matches(".*ToRaw.*|floatToFloat16")
        && Double.isNaN(((Number) operands[0]).doubleValue());
  }

  /** Compares each method's results, for every item on which the JVM does not throw. */
  void assertResults(Device device, int items) {
    assertAll(
        IntStream.range(0, groups.size())
            .<Executable>mapToObj(group -> () -> assertResults(device, group, items)));
  }

  private void assertResults(Device device, int group, int items) throws Throwable {
    List<Method> methods = groups.get(group);
    RandomGenerator random = new SplittableRandom(Run.SEED);
    long[] in = new long[methods.size() * ROWS * items];
    long[] expected = new long[methods.size() * items];
    Object[][] given = new Object[expected.length][];
    for (int k = 0; k < expected.length; k++) {
      Method method = methods.get(k / items);
      given[k] = operands(method, random, k % items);
      if (!showsPayload(method, given[k]) && thrown(method, given[k]).isEmpty()) {
        expected[k] = word(onTheJvm(method, given[k]));
        put(in, k / items, k % items, items, given[k]);
      }
    }
    long[] found = run(device, group, in, items);
    List<String> wrong = new ArrayList<>();
    for (int m = 0; m < methods.size(); m++) {
      int from = m * items;
      int at = Arrays.mismatch(expected, from, from + items, found, from, from + items);
      if (at >= 0) {
        Object[] operands = given[from + at];
        wrong.add(
            "%s of %s is %s (%x), but the kernel gave the bits %x"
                .formatted(
                    methods.get(m),
                    Arrays.toString(operands),
                    onTheJvm(methods.get(m), operands),
                    expected[from + at],
                    found[from + at]));
      }
    }
    assertEquals("", String.join("\n", wrong));
  }

  /** Checks that each method fails the device with each exception that the JVM has for it. */
  int assertExceptions(Target target) throws ReflectiveOperationException {
    List<Executable> checks = new ArrayList<>();
    for (int group = 0; group < groups.size(); group++) {
      for (Method method : groups.get(group)) {
        RandomGenerator random = new SplittableRandom(Run.SEED);
        for (int item = 0; item < Operands.PAIRS; item++) {
          Object[] operands = operands(method, random, item);
          if (thrown(method, operands).isPresent()) {
            int own = group;
            checks.add(() -> assertException(target, own, method, operands));
            break;
          }
        }
      }
    }
    assertAll(checks);
    return checks.size();
  }

  private void assertException(Target target, int group, Method method, Object[] operands)
      throws ReflectiveOperationException {
    long[] in = new long[groups.get(group).size() * ROWS];
    put(in, groups.get(group).indexOf(method), 0, 1, operands);
    String call = method + " of " + Arrays.toString(operands);
    try (Device device = Devices.open(target)) {
      assertThrows(DeviceException.class, () -> run(device, group, in, 1), call);
      assertEquals(
          thrown(method, operands).orElseThrow().toString(),
          String.valueOf(device.failure().orElseThrow().getCause()),
          call);
    }
  }

  private static Optional<Throwable> thrown(Method method, Object[] operands)
      throws ReflectiveOperationException {
    try {
      onTheJvm(method, operands);
      return Optional.empty();
    } catch (InvocationTargetException e) {
      return Optional.of(e.getCause());
    }
  }

  private static void put(long[] in, int method, int item, int items, Object[] operands) {
    in[method * ROWS * items + item] = 1;
    for (int position = 0; position < operands.length; position++) {
      in[(method * ROWS + position + 1) * items + item] = word(operands[position]);
    }
  }

  private long[] run(Device device, int group, long[] operands, int items) throws Throwable {
    int methods = groups.get(group).size();
    long[] results = new long[methods * items];
    try (DeviceArray<Long> in =
            device.copyOf(HostArray.of(operands).reshape(methods, ROWS, items));
        DeviceArray<Long> out = device.allocate(INT64, methods, items)) {
      kernels
          .getMethod("run" + group, Stream.class, DeviceArray.class, DeviceArray.class)
          .invoke(null, device.defaultStream(), in, out);
      device.defaultStream().copy(out, HostArray.of(results).reshape(methods, items));
    } catch (InvocationTargetException e) {
      throw new AssertionError("The kernel of " + groups.get(group) + " threw", e.getCause());
    }
    return results;
  }

  /** Returns the refusal of the kernel of one group. */
  Throwable refusal(Device device, int group) {
    long[] in = new long[groups.get(group).size() * ROWS];
    return assertThrows(
            AssertionError.class, () -> run(device, group, in, 1), groups.get(group) + "")
        .getCause();
  }
}
