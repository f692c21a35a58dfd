package dev.ferry.system.c;

import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Stream;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.probe.Watch;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How a fault in C reaches the host, and what that costs, as a driver sees it. */
class LedgerTest {
  private static final int LENGTH = 10;

  private final Watch watch = new Watch();

  private Device open(Target target) {
    Run.needsKernels(target);
    return target.open(watch);
  }

  @AfterEach
  void nothingIsLeftOpen() {
    watch.assertClean();
  }

  /** No proof covers an index that is read from an array, so each launch may fail. */
  private static void count(Stream stream, DeviceArray<Integer> x, DeviceArray<Integer> y, int at) {
    stream.forEach(LENGTH, i -> y.atomicAdd(x.get(i) + at, 1));
  }

  private static void assertFailsAt(int index, Executable wait) {
    Throwable cause = Throwables.getRootCause(assertThrows(DeviceException.class, wait));
    assertEquals(IndexOutOfBoundsException.class, cause.getClass());
    assertTrue(String.valueOf(cause.getMessage()).contains("" + index), cause.getMessage());
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "CUDA"})
  void theFirstLaunchThatFailsIsReported(Target target) {
    try (Device device = open(target)) {
      Stream stream = device.newStream("one");
      DeviceArray<Integer> x = device.allocate(INT32, LENGTH);
      DeviceArray<Integer> y = device.allocate(INT32, LENGTH);
      for (int at : new int[] {1, 2, 777, 555, 3}) {
        count(stream, x, y, at);
      }
      assertFailsAt(
          777,
          () -> {
            stream.record();
            count(stream, x, y, 333);
            stream.synchronize();
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "CUDA"})
  void aWaitTwoStreamsAwayShowsTheFault(Target target) {
    try (Device device = open(target)) {
      Stream last = device.newStream("last");
      Stream middle = device.newStream("middle");
      DeviceArray<Integer> x = device.allocate(INT32, LENGTH);
      DeviceArray<Integer> y = device.allocate(INT32, LENGTH);
      DeviceArray<Integer> z = device.allocate(INT32, LENGTH);
      count(device.newStream("first"), x, y, 777);
      assertFailsAt(
          777,
          () -> {
            middle.copy(y, z);
            count(last, z, x, 555);
            last.synchronize();
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "CUDA"})
  void launchesShareOneCopyAndStreamsShareNothing(Target target) {
    try (Device device = open(target)) {
      Stream[] streams = {device.newStream("a"), device.newStream("b")};
      DeviceArray<Integer> x = device.allocate(INT32, LENGTH);
      DeviceArray<Integer> a = device.allocate(INT32, LENGTH);
      DeviceArray<Integer> b = device.allocate(INT32, LENGTH);
      streams[0].fill(x, 0);
      device.synchronize();
      Runnable round =
          () -> {
            for (int i = 0; i < 20; i++) {
              count(streams[0], x, a, 1);
              count(streams[1], x, b, 2);
            }
            device.synchronize();
          };
      round.run();
      Set<Call> unwanted = Set.of(Call.ALLOCATE, Call.ALLOCATE_PINNED, Call.WAIT_FOR);
      long before = watch.count(unwanted);
      long copies = watch.count(Set.of(Call.COPY));
      for (int i = 0; i < 40; i++) {
        round.run();
      }
      assertEquals(before, watch.count(unwanted));
      assertEquals(2 * 40, watch.count(Set.of(Call.COPY)) - copies);
      assertEquals(41 * 20 * LENGTH, b.get(2));
    }
  }

  @ParameterizedTest
  @EnumSource(names = "OPENCL")
  void aLambdaThatCannotFailCostsOneLaunch(Target target) {
    try (Device device = open(target)) {
      Stream stream = device.defaultStream();
      DeviceArray<Integer> x = device.allocate(INT32, LENGTH);
      stream.fill(x, 0);
      long commands = watch.count(Call.COMMANDS);
      long allocations = watch.count(Call.ALLOCATIONS);
      stream.forEach(LENGTH, i -> x.set(i, 1));
      stream.synchronize();
      assertEquals(commands + 1, watch.count(Call.COMMANDS));
      assertEquals(allocations, watch.count(Call.ALLOCATIONS));
    }
  }

  private record Four(long a, long b, long c, long d) {
    static Four from(long first) {
      return new Four(first, first + 1, first + 2, first + 3);
    }

    long mix(long hash) {
      return (((hash * 31 + a) * 31 + b) * 31 + c) * 31 + d;
    }
  }

  private record Sixteen(Four a, Four b, Four c, Four d) {
    static Sixteen from(long first) {
      return new Sixteen(
          Four.from(first), Four.from(first + 4), Four.from(first + 8), Four.from(first + 12));
    }

    long mix(long hash) {
      return d.mix(c.mix(b.mix(a.mix(hash))));
    }
  }

  /** Eighty scalars take two stores, and each launch overwrites those of the one before. */
  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "CUDA"})
  void scalarsBeyondTheParametersArrive(Target target) {
    try (Device device = open(target)) {
      DeviceArray<Integer> out = device.allocate(INT32, 3, 1);
      int[] expected = new int[3];
      for (int round = 0; round < expected.length; round++) {
        Sixteen a = Sixteen.from(1000L * round);
        Sixteen b = Sixteen.from(100 + round);
        Sixteen c = Sixteen.from(200 + round);
        Sixteen d = Sixteen.from(300 + round);
        Sixteen e = Sixteen.from(400 + round);
        DeviceArray<Integer> row = out.select(0, round);
        device
            .defaultStream()
            .forEach(1, i -> row.set(i, (int) e.mix(d.mix(c.mix(b.mix(a.mix(i)))))));
        expected[round] = (int) e.mix(d.mix(c.mix(b.mix(a.mix(0)))));
      }
      for (int round = 0; round < expected.length; round++) {
        assertEquals(expected[round], out.get(round, 0));
      }
    }
  }
}
