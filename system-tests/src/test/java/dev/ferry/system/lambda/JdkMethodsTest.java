package dev.ferry.system.lambda;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import com.google.common.primitives.Primitives;
import dev.ferry.Device;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.lambda.Operands;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every numeric method of the JDK's classes in LAMBDA-3 gives what the JVM gives (LAMBDA-1). */
class JdkMethodsTest {
  /** The methods that are hundreds of instructions long, of which a kernel has room for few. */
  private static final String LONG_METHODS =
      "a?(sin|cos|tan)h?|atan2|exp|expm1|log|log10|log1p|pow|cbrt|hypot|IEEEremainder";

  private static final List<Class<?>> BOXES =
      List.of(Integer.class, Long.class, Float.class, Double.class);

  private @TempDir Path folder;

  /** Reflection finds them, so that those of a later JDK are not forgotten. */
  private static List<List<Method>> numericMethods(Class<?>... others) {
    List<Method> all =
        Stream.concat(BOXES.stream(), Stream.of(others))
            .flatMap(type -> Arrays.stream(type.getMethods()))
            .filter(method -> method.getDeclaringClass() != Object.class)
            .filter(method -> isNumber(method.getReturnType()))
            .filter(
                method ->
                    Arrays.stream(method.getParameterTypes()).allMatch(JdkMethodsTest::isNumber))
            .filter(method -> !method.getName().equals("random"))
            .sorted(Comparator.comparing(Method::toString))
            .toList();
    assertTrue(all.size() > 200, "Only " + all.size() + " methods were found");
    List<List<Method>> groups = new ArrayList<>();
    groups.addAll(Lists.partition(all.stream().filter(method -> !isLong(method)).toList(), 32));
    groups.addAll(Lists.partition(all.stream().filter(JdkMethodsTest::isLong).toList(), 4));
    return groups;
  }

  private static boolean isNumber(Class<?> type) {
    return Primitives.unwrap(type).isPrimitive();
  }

  private static boolean isLong(Method method) {
    return method.getName().matches(LONG_METHODS);
  }

  @Test
  void cpuGivesTheResultsAndExceptionsOfTheJvm() throws Exception {
    try (URLClassLoader loader = Javac.loader(folder);
        Device device = Devices.open(Target.CPU)) {
      MethodKernels kernels =
          new MethodKernels(folder, loader, numericMethods(Math.class, StrictMath.class));
      kernels.assertResults(device, Operands.PAIRS + Run.times(500, 10_000, 10_000));
      assertTrue(kernels.assertExceptions(Target.CPU) > 50, "Too few methods ever threw");
    }
  }

  /** A call of StrictMath is the same code as one of Math, so the drivers compile only one. */
  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "CUDA"})
  void devicesGiveTheResultsOfTheJvm(Target target) throws Exception {
    Devices.assumeTimeToCompile(target);
    try (URLClassLoader loader = Javac.loader(folder);
        Device device = Devices.open(target)) {
      new MethodKernels(folder, loader, numericMethods(Math.class))
          .assertResults(device, Operands.PAIRS + 4_000);
    }
  }
}
