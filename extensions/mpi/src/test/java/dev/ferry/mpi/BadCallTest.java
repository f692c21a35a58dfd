package dev.ferry.mpi;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.WRITE_ONLY;
import static dev.ferry.DataType.BOOL;
import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.INT64;
import static dev.ferry.mpi.Ranks.assertRefused;
import static dev.ferry.mpi.Views.assertNoise;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.ExactSum;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A bad call throws at once, names the cause, and sends nothing. */
class BadCallTest {
  private static final Class<IllegalArgumentException> ARGUMENT = IllegalArgumentException.class;
  private static final Class<IllegalStateException> STATE = IllegalStateException.class;
  private static final Class<IndexOutOfBoundsException> INDEX = IndexOutOfBoundsException.class;

  /** Rank 1 is idle meanwhile, so a call that waited would hang, and one that sent would show. */
  @Test
  void oneRanksMistakesLeaveNoTrace() {
    Ranks.run(
        2,
        (world, device) -> {
          try (Views views = new Views(device)) {
            NdArray<Long> view = views.noise(world.rank(), 0, 4).named("v");
            if (world.rank() == 0) {
              misuseWorld(world, device, view);
              misuseExchange(world, device.defaultStream(), view);
              misuseGrid(world, device.defaultStream(), view);
              world.send(device.defaultStream(), view, 1);
            } else {
              world.receive(device.defaultStream(), view, 0);
            }
            assertNoise(0, view);
          }
        });
  }

  private static void misuseWorld(World world, Device device, NdArray<Long> v) {
    Stream s = device.defaultStream();
    Stream shut = device.newStream("shut");
    shut.close();
    DeviceArray<Long> gone = device.allocate(INT64, 4).named("gone");
    gone.close();
    assertRefused(INDEX, () -> world.send(s, v, 2), "no rank 2 in a world of 2");
    assertRefused(INDEX, () -> world.receive(s, v, -1), "no rank -1");
    assertRefused(INDEX, () -> world.broadcast(s, v, 2), "no rank 2");
    assertRefused(ARGUMENT, () -> world.send(s, v, 0), "itself", "exchange");
    assertRefused(ARGUMENT, () -> world.receive(s, v, 0), "itself");
    assertRefused(ARGUMENT, () -> world.send(s, v.withAccess(WRITE_ONLY), 1), "'v' is WRITE_ONLY");
    assertRefused(ARGUMENT, () -> world.receive(s, v.withAccess(READ_ONLY), 1), "READ_ONLY");
    assertRefused(ARGUMENT, () -> world.broadcast(s, v.withAccess(READ_ONLY), 1), "READ_ONLY");
    assertRefused(
        ARGUMENT, () -> world.allReduce(s, v.withAccess(READ_ONLY), Reduction.SUM), "READ_ONLY");
    assertRefused(ARGUMENT, () -> world.allReduce(s, v.reinterpret(BOOL), Reduction.SUM), "BOOL");
    NdArray<?> complex = HostArray.of(new long[2]).reinterpret(COMPLEX128);
    assertRefused(ARGUMENT, () -> world.allReduce(s, complex, Reduction.MAX), "MAX of COMPLEX128");
    assertRefused(STATE, () -> world.send(s, gone, 1), "'gone' is closed");
    assertRefused(STATE, () -> world.receive(s, gone, 1), "'gone' is closed");
    assertRefused(STATE, () -> world.send(shut, v, 1), "shut");
    assertRefused(STATE, () -> world.receive(shut, v, 1), "shut");
    assertRefused(
        ARGUMENT, () -> world.sum(ExactSum.ofUnits(BigInteger.TWO.pow(9000))), "9001 bits");
  }

  private static void misuseExchange(World world, Stream s, NdArray<Long> v) {
    Exchange exchange = world.exchange(s);
    assertRefused(INDEX, () -> exchange.send(v, 2), "no rank 2");
    assertRefused(ARGUMENT, () -> exchange.receive(v.withAccess(READ_ONLY), 1), "READ_ONLY");
    assertRefused(STATE, exchange::finish, "not been started");
    exchange.start();
    assertRefused(STATE, exchange::start, "must finish first");
    exchange.finish();
    assertRefused(STATE, () -> exchange.send(v, 1), "no more messages");
    exchange.close();
    exchange.close();
    assertRefused(STATE, exchange::run, "closed");

    DeviceArray<Long> gone = s.device().allocate(INT64, 4).named("gone");
    try (Exchange stale = world.exchange(s).send(v, 1).receive(gone, 1)) {
      gone.close();
      assertRefused(STATE, stale::start, "'gone' is closed");
    }
  }

  private static void misuseGrid(World world, Stream s, NdArray<Long> v) {
    Grid grid = world.grid(8);
    assertRefused(ARGUMENT, world::grid, "1 to 3 axes, not 0");
    assertRefused(ARGUMENT, () -> world.grid(1, 2, 3, 4), "not 4");
    assertRefused(ARGUMENT, () -> world.grid(3, -1), "[3, -1]");
    assertRefused(ARGUMENT, () -> grid.split(3), "[3]", "ranks, 2");
    assertRefused(ARGUMENT, () -> world.grid(4, 4).split(-1, -2), "[-1, -2]");
    assertRefused(INDEX, () -> grid.periodic(1), "no axis 1");
    assertRefused(INDEX, () -> grid.extent(-1), "no axis -1");
    assertRefused(ARGUMENT, () -> grid.halo(s, v, 1), "with its halo has the extents [6]", "'v'");
    assertRefused(ARGUMENT, () -> grid.halo(s, v, -1), "negative");
    assertRefused(ARGUMENT, () -> world.grid(8, 1).gather(s, v, 0), "[4, 1]");
    assertRefused(ARGUMENT, () -> grid.scatter(s, v, v, 0), "INT64[8]");
    assertRefused(NullPointerException.class, () -> grid.scatter(s, null, v, 0), "root");
    assertRefused(INDEX, () -> grid.gather(s, v, 5), "no rank 5");
  }

  /** A replay could not send again, so it would differ from the calls. */
  @Test
  void nothingCanBeRecorded() {
    Ranks.run(
        2,
        Pretender::open,
        (world, device) -> {
          int other = 1 - world.rank();
          try (Views views = new Views(device)) {
            NdArray<Long> pinned = views.blank(1, 5000);
            List<Consumer<Stream>> calls =
                List.of(
                    world::exchange,
                    s -> world.send(s, pinned, other),
                    s -> world.send(s, pinned.subBuffer(0, 0), other),
                    s -> world.receive(s, pinned.subBuffer(0, 1), other),
                    s -> world.grid(9996).halo(s, pinned, 1));
            for (Consumer<Stream> call : calls) {
              assertRefused(RuntimeException.class, () -> device.record(call::accept), "record");
            }
          }
        });
  }

  @Test
  void withNoLauncherAnExceptionReachesTheCallerAndAnotherRunMayFollow() {
    IOException cause = new IOException("disk full");
    Mpi.Program<IOException> failing =
        _ -> {
          throw cause;
        };
    assertSame(cause, assertThrows(IOException.class, () -> Mpi.run(failing)));
    Mpi.run(world -> assertEquals("rank 0 of 1, none", world + ", " + world.library()));
  }

  /** On one rank, every call that is legal also ends. */
  @Test
  void wildArgumentsGetOnlyTheExceptionsOfTheSpecification() {
    Set<Class<?>> allowed = Set.of(ARGUMENT, STATE, INDEX, NullPointerException.class);
    List<Method> methods =
        List.of(World.class, Grid.class, Exchange.class).stream()
            .flatMap(type -> Arrays.stream(type.getMethods()))
            .filter(method -> method.getDeclaringClass() != Object.class)
            .filter(method -> method.getParameterCount() > 0)
            .sorted(Comparator.comparing(Method::toString))
            .toList();
    Ranks.run(
        1,
        (world, device) -> {
          Random random = new Random(1);
          try (DeviceArray<Long> array = device.allocate(INT64, 4, 4)) {
            Map<Class<?>, List<?>> pools = wildValues(device, array);
            for (int round = 0; round < (Ranks.THOROUGH ? 50_000 : 4000); round++) {
              Method method = methods.get(random.nextInt(methods.size()));
              Object[] arguments =
                  Arrays.stream(method.getParameterTypes())
                      .map(pools::get)
                      .map(pool -> pool.get(random.nextInt(pool.size())))
                      .toArray();
              try (Exchange exchange = world.exchange(device.defaultStream())) {
                Grid grid = world.grid(random.nextBoolean() ? 2 : 4).periodic(0);
                Object target =
                    Map.of(World.class, world, Grid.class, grid, Exchange.class, exchange)
                        .get(method.getDeclaringClass());
                if (method.invoke(target, arguments) instanceof Exchange made && made != exchange) {
                  made.run();
                  made.close();
                }
              } catch (InvocationTargetException e) {
                Throwable thrown = e.getCause();
                assertTrue(allowed.contains(thrown.getClass()), () -> method + " threw " + thrown);
                assertFalse(String.valueOf(thrown.getMessage()).isBlank());
              }
            }
          }
        });
  }

  private static Map<Class<?>, List<?>> wildValues(Device device, DeviceArray<Long> array) {
    Stream shut = device.newStream("shut");
    shut.close();
    DeviceArray<Long> gone = device.allocate(INT64, 4);
    gone.close();
    long huge = Long.MAX_VALUE;
    return Map.of(
        int.class,
        List.of(0, 0, 0, 1, 1, -1, 2, Integer.MAX_VALUE, Integer.MIN_VALUE),
        int[].class,
        Arrays.asList(null, new int[0], new int[] {0}, new int[] {1}, new int[] {-1, 1 << 30}),
        long[].class,
        Arrays.asList(
            null, new long[0], new long[] {0}, new long[] {huge, huge, huge}, new long[] {-huge}),
        Stream.class,
        Arrays.asList(null, shut, device.defaultStream(), device.computeStream()),
        Reduction.class,
        Arrays.asList(null, Reduction.SUM, Reduction.MIN),
        ExactSum.class,
        Arrays.asList(null, ExactSum.of(Double.NaN), ExactSum.of(-Double.MAX_VALUE)),
        NdArray.class,
        Arrays.asList(
            null,
            gone,
            array,
            array.transpose(),
            array.slice(1, 0, 0),
            array.select(0, 0).select(0, 0),
            array.withAccess(READ_ONLY),
            array.withAccess(WRITE_ONLY),
            array.reinterpret(COMPLEX128).subBuffer(0, 4),
            HostArray.of(new float[4])));
  }
}
