package dev.ferry.tck.lambda;

import static java.util.Objects.requireNonNull;

import dev.ferry.Body1;
import dev.ferry.Body2;
import dev.ferry.Body3;
import dev.ferry.Combiner;
import dev.ferry.DeviceArray;
import dev.ferry.ExactSum;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.Term1;
import dev.ferry.Term2;
import dev.ferry.Term3;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The specification's definitions, run as they read: a stream that calls its lambdas in a loop, and
 * arrays for it that are host arrays in disguise.
 */
public final class PlainJava {
  private static final Map<Method, Method> ON_HOST = new ConcurrentHashMap<>();

  private PlainJava() {}

  /** Returns a stream that has {@code forEach}, the reductions and {@code scan}, and no more. */
  public static Stream stream() {
    return proxy(Stream.class, (_, method, arguments) -> operate(method.getName(), arguments));
  }

  /** Returns an array whose elements and views are those of {@code host}. */
  @SuppressWarnings("unchecked") // Its elements come from host.
  public static <T> DeviceArray<T> array(HostArray<T> host) {
    return proxy(DeviceArray.class, (_, method, arguments) -> forward(host, method, arguments));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static <T> @Nullable Object forward(HostArray<T> host, Method method, Object[] arguments)
      throws Throwable {
    if (method.getName().equals("atomicAdd")) {
      long index = (Long) arguments[0];
      Object before = host.get(index);
      Object after =
          before instanceof Integer narrow
              ? (Object) (narrow + (Integer) arguments[1])
              : (Object) ((Long) before + (Long) arguments[1]);
      host.set(index, host.type().javaType().cast(after));
      return null;
    }
    try {
      Object result = ON_HOST.computeIfAbsent(method, PlainJava::onHost).invoke(host, arguments);
      return result instanceof HostArray<?> view ? array(view) : result;
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private static Method onHost(Method method) {
    try {
      return HostArray.class.getMethod(method.getName(), method.getParameterTypes());
    } catch (NoSuchMethodException e) {
      throw new UnsupportedOperationException(method.toString(), e);
    }
  }

  @SuppressWarnings("unchecked") // The signatures in Stream give all of these one type argument.
  private static @Nullable Object operate(String name, Object[] arguments) {
    int rank = (int) Arrays.stream(arguments).takeWhile(Long.class::isInstance).count();
    long[] extents = {1, 1, 1};
    for (int axis = 0; axis < rank; axis++) {
      extents[axis] = (Long) arguments[axis];
    }
    List<Object> terms = loop(extents, arguments[rank]);
    switch (name) {
      case "forEach" -> {}
      case "sum" -> {
        return terms.stream().map(PlainJava::exactly).reduce(ExactSum.ZERO, ExactSum::plus);
      }
      case "reduce", "reduceInto" -> {
        Combiner<Object> combiner = (Combiner<Object>) arguments[rank + 2];
        Object result = terms.isEmpty() ? arguments[rank + 1] : tree(terms, combiner);
        if (name.equals("reduce")) {
          return result;
        }
        DeviceArray<Object> target = (DeviceArray<Object>) arguments[rank + 3];
        target.set(new long[target.rank()], result);
      }
      case "scan" ->
          scan(terms, (Combiner<Object>) arguments[2], (DeviceArray<Object>) arguments[3]);
      default -> throw new UnsupportedOperationException(name);
    }
    return null;
  }

  private static List<Object> loop(long[] extents, Object lambda) {
    List<Object> terms = new ArrayList<>();
    for (long i = 0; i < extents[0]; i++) {
      for (long j = 0; j < extents[1]; j++) {
        for (long k = 0; k < extents[2]; k++) {
          switch (lambda) {
            case Body1 body -> body.run(i);
            case Body2 body -> body.run(i, j);
            case Body3 body -> body.run(i, j, k);
            case Term1<?> term -> terms.add(term.at(i));
            case Term2<?> term -> terms.add(term.at(i, j));
            case Term3<?> term -> terms.add(term.at(i, j, k));
            default -> throw new IllegalArgumentException(lambda + " is no kernel");
          }
        }
      }
    }
    return terms;
  }

  private static ExactSum exactly(Object term) {
    Number number = (Number) term;
    return term instanceof Float || term instanceof Double
        ? ExactSum.of(number.doubleValue())
        : ExactSum.of(number.longValue());
  }

  /** Joins neighbours, left with right, and carries an odd last one up. */
  private static Object tree(List<Object> leaves, Combiner<Object> combiner) {
    List<Object> level = leaves;
    while (level.size() > 1) {
      List<Object> above = new ArrayList<>();
      for (int k = 0; k < level.size(); k += 2) {
        above.add(
            k + 1 < level.size() ? combiner.combine(level.get(k), level.get(k + 1)) : level.get(k));
      }
      level = above;
    }
    return level.getFirst();
  }

  /** The last subtree that covers n items has as many as n's lowest bit says. */
  private static void scan(
      List<Object> terms, Combiner<Object> combiner, DeviceArray<Object> prefixes) {
    for (int count = 1; count <= terms.size(); count++) {
      int before = count - Integer.lowestOneBit(count);
      Object last = tree(terms.subList(before, count), combiner);
      prefixes.set(
          count - 1, before == 0 ? last : combiner.combine(prefixes.get(before - 1), last));
    }
  }
}
