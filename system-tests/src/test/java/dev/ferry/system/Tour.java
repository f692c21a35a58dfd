package dev.ferry.system;

import static dev.ferry.DataType.INT32;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Event;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Priority;
import dev.ferry.Profile;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.system.programs.Errand;
import dev.ferry.system.programs.Kernels;
import dev.ferry.system.programs.Series;
import dev.ferry.system.programs.Series.Spread;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionException;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A program that uses every feature of a device, and checks each value that it gets back. */
final class Tour {
  private static final int ROWS = 150;
  private static final int COLUMNS = 120;
  private static final int LENGTH = ROWS * COLUMNS;

  private final Device device;
  private final Device peer;
  private final Path trace;
  private final int[] values = new SplittableRandom(Run.SEED).ints(LENGTH, 1, 1 << 30).toArray();

  Tour(Device device, Device peer, Path trace) {
    this.device = device;
    this.peer = peer;
    this.trace = trace;
  }

  void run() throws IOException {
    try (DeviceArray<Integer> x = device.copyOf(HostArray.of(values));
        Stream side = device.newStream("side", Priority.HIGH)) {
      pinned(x, side);
      strided(x, side);
      overlapping(x, side);
      series(x, side);
      replayed(x, side);
      mapped(side);
      acrossDevices(x, side);
      errands(side, errand -> !errand.compiles() || !device.info().supports(Capability.KERNELS));
      events(x, side);
      profiled(x, side);
    }
    end();
  }

  /** Runs what {@link #run} leaves out because each new device would have to compile it. */
  void runLambdas() {
    try (Stream side = device.newStream("side")) {
      errands(side, Errand::compiles);
    }
    end();
  }

  private void end() {
    device.trim();
    assertEquals(0, device.memory().usedBytes());
    device.synchronize();
  }

  private void errands(Stream side, Predicate<Errand> isWanted) {
    for (Errand errand : Errand.values()) {
      if (isWanted.test(errand) && errand.suits(device)) {
        errand.run(side, new SplittableRandom(Run.SEED));
      }
    }
  }

  private void pinned(DeviceArray<Integer> x, Stream side) {
    try (HostPinnedArray<Integer> first = device.allocatePinned(INT32, LENGTH);
        HostPinnedArray<Integer> second = device.allocatePinned(INT32, LENGTH)) {
      device.downloadStream().copy(x, first);
      side.copy(first, second);
      side.fill(first, 9);
      assertArrayEquals(values, second.segment().toArray(JAVA_INT));
      assertEquals(9, first.get(LENGTH - 1));
    }
  }

  private void strided(DeviceArray<Integer> x, Stream side) {
    try (DeviceArray<Integer> y = device.allocate(INT32, COLUMNS, ROWS)) {
      side.copy(x.reshape(ROWS, COLUMNS).transpose(), y);
      device.uploadStream().fill(y.select(1, 0), 7);
      expect(y.transpose(), i -> i < COLUMNS ? 7 : values[i]);
    }
  }

  private void overlapping(DeviceArray<Integer> x, Stream side) {
    try (DeviceArray<Integer> y = device.allocate(INT32, LENGTH)) {
      side.copy(x.subBuffer(0, 100), y.subBuffer(0, 100));
      side.copy(y.subBuffer(0, LENGTH - 1), y.subBuffer(1, LENGTH - 1));
      expect(y, i -> i == 0 ? values[0] : i <= 100 ? values[i - 1] : 0);
      side.copy(x, y);
      side.copy(y.reshape(ROWS, COLUMNS).transpose(), y.reshape(COLUMNS, ROWS));
      expect(y.reshape(COLUMNS, ROWS).transpose(), i -> values[i]);
    }
  }

  private void series(DeviceArray<Integer> x, Stream side) {
    SplittableRandom random = new SplittableRandom(Run.SEED);
    Series upload = new Series(20, 3, Spread.SCATTERED, Spread.NEIGHBOURS, random);
    Series within = new Series(8, 2, Spread.NEIGHBOURS, Spread.NEIGHBOURS, random);
    int[] expected = new int[LENGTH];
    try (DeviceArray<Integer> y = device.allocate(INT32, LENGTH)) {
      upload.queue(side, HostArray.of(values), y);
      upload.apply(values, expected);
      within.queue(device.uploadStream(), x, y);
      within.apply(values, expected);
      expect(y, i -> expected[i]);
    }
  }

  private void replayed(DeviceArray<Integer> x, Stream side) {
    int step = device.info().supports(Capability.KERNELS) ? 5 : 0;
    try (DeviceArray<Integer> y = device.allocate(INT32, LENGTH)) {
      try (Recording shift =
          device.record(
              stream -> {
                stream.copy(y.subBuffer(0, 2), y.subBuffer(1, 2));
                stream.copy(x.subBuffer(0, 1), y.subBuffer(0, 1));
                if (step != 0) {
                  stream.launch(Kernels.ADVANCE, 3, step, y);
                }
              })) {
        side.replay(shift);
        side.replay(shift);
        device.computeStream().replay(shift);
      }
      expect(y, i -> i < 3 ? values[0] + (i + 1) * step : 0);
    }
  }

  private void mapped(Stream side) {
    int[] host = values.clone();
    int step = device.info().supports(Capability.KERNELS) ? 5 : 0;
    try (DeviceArray<Integer> twin = device.map(HostArray.of(host))) {
      side.toDevice(HostArray.of(host));
      Arrays.fill(host, -1);
      if (step != 0) {
        device.computeStream().launch(Kernels.ADVANCE, LENGTH, step, twin);
      }
      side.fromDevice(HostArray.of(host));
    }
    assertArrayEquals(Arrays.stream(values).map(value -> value + step).toArray(), host);
  }

  private void acrossDevices(DeviceArray<Integer> x, Stream side) {
    try (DeviceArray<Integer> far = peer.allocate(INT32, LENGTH);
        DeviceArray<Integer> back = device.allocate(INT32, LENGTH)) {
      try {
        side.copy(x, far);
      } finally {
        // Even a copy that broke off must not show the bytes of the block's last array.
        int[] arrived = read(far);
        for (int i = 0; i < LENGTH; i++) {
          assertTrue(arrived[i] == 0 || arrived[i] == values[i], "the peer shows stale bytes");
        }
      }
      peer.defaultStream().copy(far, back);
      peer.defaultStream().fill(far, -1);
      expect(back, i -> values[i]);
    }
  }

  private void events(DeviceArray<Integer> x, Stream side) {
    Event start = side.record();
    if (device.info().supports(Capability.INTEROP)) {
      side.interop(
          List.of(x),
          List.of(),
          scope -> {
            assertNotEquals(0L, scope.memory(x, Long.class));
            scope.resource(Arena.class, Arena::ofShared);
          });
    }
    device.defaultStream().waitFor(start);
    Event end = device.defaultStream().record();
    try {
      end.toFuture().join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(e.getCause());
      throw e;
    }
    end.elapsedSince(start);
    assertTrue(start.isDone());
  }

  private void profiled(DeviceArray<Integer> x, Stream side) throws IOException {
    try (Profile profile = device.startProfile()) {
      side.fill(x, 3);
      assertEquals(x.byteSize(), profile.entries().getFirst().bytes());
      profile.writeTrace(trace);
    }
    expect(x, _ -> 3);
  }

  private static void expect(DeviceArray<Integer> array, IntUnaryOperator element) {
    assertArrayEquals(IntStream.range(0, LENGTH).map(element).toArray(), read(array));
  }

  private static int[] read(DeviceArray<Integer> array) {
    int[] host = new int[LENGTH];
    array.device().defaultStream().copy(array, HostArray.of(host).reshape(array.extents()));
    return host;
  }
}
