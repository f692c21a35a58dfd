package dev.ferry.tck.probe;

import static dev.ferry.tck.rig.Rig.GIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import com.google.common.base.Defaults;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.Priority;
import dev.ferry.spi.Backend;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Graph;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import dev.ferry.tck.rig.Kernels;
import java.lang.foreign.Arena;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A method that a wrapper leaves to the SPI's default would be certified without being called. */
class ForwardingTest {
  private static final DeviceInfo INFO =
      DeviceInfo.builder("spy", 0, "spy").totalBytes(GIB).build();
  private static final List<Class<?>> SPI =
      List.of(
          Backend.class,
          Driver.class,
          Memory.class,
          CommandQueue.class,
          TimedMarker.class,
          CompiledKernel.class,
          Graph.class);

  private final Set<Method> reached = new HashSet<>();
  private final Watch watch = new Watch();

  /** Returns an object that notes each call, and answers it with more such objects. */
  private <T> T spy(Class<T> type) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          reached.add(method);
          return switch (method.getName()) {
            case "hashCode" -> System.identityHashCode(proxy);
            case "equals" -> proxy == arguments[0];
            case "record" -> spy(TimedMarker.class);
            case "tryRecordTimed" -> Optional.of(spy(TimedMarker.class));
            case "adopt" -> new Region(spy(Memory.class), 0, 8, new long[0], new long[0]);
            case "tryBuildGraph" -> Optional.of(spy(Graph.class));
            case "tryReach" -> Optional.of(spy(Memory.class));
            default ->
                SPI.contains(method.getReturnType())
                    ? spy(method.getReturnType())
                    : Defaults.defaultValue(method.getReturnType());
          };
        };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  static List<Method> methods() {
    return SPI.stream()
        .flatMap(type -> Arrays.stream(type.getMethods()))
        .filter(method -> !Modifier.isStatic(method.getModifiers()))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("methods")
  void probePassesItOn(Method method) throws ReflectiveOperationException {
    assertPassesOn(method, watch.open(() -> spy(Driver.class), INFO));
  }

  @ParameterizedTest
  @MethodSource("methods")
  void soDoesAProbeOfABorrowedDriver(Method method) throws ReflectiveOperationException {
    Class<?> owner = method.getDeclaringClass();
    if (method.getName().equals("close")
        && (owner == Driver.class || owner == CompiledKernel.class)) {
      call(method, watch.open(() -> new Borrowed(spy(Driver.class), new HashMap<>()), INFO));
      assertFalse(reached.contains(method), "What was borrowed has been closed");
    } else {
      assertPassesOn(
          method, watch.open(() -> new Borrowed(spy(Driver.class), new HashMap<>()), INFO));
    }
  }

  private void assertPassesOn(Method method, Probe probe) throws ReflectiveOperationException {
    Object result = call(method, probe);
    if (method.getDeclaringClass() == Backend.class && method.getName().equals("open")) {
      assertSame(probe, result);
    } else if (method.getDeclaringClass() == Backend.class && method.getName().equals("devices")) {
      assertEquals(List.of(INFO), result);
    } else {
      assertTrue(reached.contains(method), () -> method + " does not reach the real object");
    }
  }

  private Object call(Method method, Probe probe) throws ReflectiveOperationException {
    Object receiver = sample(method.getDeclaringClass(), probe);
    Object[] arguments =
        Arrays.stream(method.getParameterTypes()).map(type -> sample(type, probe)).toArray();
    reached.clear();
    return method.invoke(receiver, arguments);
  }

  /** Returns a new object of {@code type} that is legal wherever the SPI takes one. */
  private Object sample(Class<?> type, Probe probe) {
    return switch (type.getSimpleName()) {
      case "Backend" -> new ProbeBackend(spy(Backend.class), List.of(INFO), _ -> probe);
      case "Driver" -> probe;
      case "Memory" -> probe.allocate(64);
      case "CommandQueue" -> probe.newQueue("queue", Priority.NORMAL);
      case "Marker", "TimedMarker" -> {
        TimedMarker marker =
            probe.newQueue("other", Priority.NORMAL).tryRecordTimed().orElseThrow();
        marker.await();
        yield marker;
      }
      case "CompiledKernel" -> probe.compile(Kernels.ADD);
      case "Graph" -> probe.tryBuildGraph(List.of()).orElseThrow();
      case "Region" -> new Region(probe.allocate(64), 0, 4, new long[] {2}, new long[] {8});
      case "Kernel" -> Kernels.ADD;
      case "DeviceOptions" -> DeviceOptions.defaults();
      case "Priority" -> Priority.LOW;
      case "Runnable" -> (Runnable) () -> {};
      case "List" -> List.of();
      case "MemorySegment" -> Arena.ofAuto().allocate(8);
      case "Object", "String" -> "name";
      case "byte[]" -> new byte[4];
      case "long" -> 8L;
      case "int" -> 0;
      default -> fail("The SPI has a new type, which needs a sample here: " + type);
    };
  }
}
