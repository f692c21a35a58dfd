package dev.ferry.mpi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Every case that ranks run together, whether they are threads or processes. */
final class Cases {
  record Case(Method method) implements Ranks.Body {
    @Override
    public void run(World world, Device device) throws IllegalAccessException {
      try {
        method.invoke(null, world, device);
      } catch (InvocationTargetException e) {
        throw new AssertionError(this + " failed on " + world, e.getCause());
      }
      assertEquals(0, device.memory().usedBytes(), this::toString);
    }

    @Override
    public String toString() {
      return method.getName();
    }
  }

  private Cases() {}

  static List<Case> all() {
    return Stream.of(MessageCases.class, CollectiveCases.class, GridCases.class)
        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
        .filter(method -> !Modifier.isPrivate(method.getModifiers()) && !method.isSynthetic())
        .sorted(Comparator.comparing(Method::getName))
        .map(Case::new)
        .toList();
  }
}
