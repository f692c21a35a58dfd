package dev.ferry.runtime;

import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * An operation costs about the same with few or many of whatever it might scan (MEM-3). A cost is
 * this thread's own CPU time, which other work on the machine leaves alone.
 */
class GrowthTest {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final int FEW = 100;
  private static final int MANY = 5000;
  private static final int CALLS = 100;

  /** A scan would cost up to 50 times as much with many. */
  private static final int TOLERANCE = 6;

  /** A device with {@code n} of something, and all work on streams called "held" unfinished. */
  private static final class Scene implements AutoCloseable {
    private final LateBackend backend =
        new LateBackend(Talent.STRIDED_ANYWHERE, 1 << 24).withClock();
    private final List<DeviceArray<?>> arrays = new ArrayList<>();
    private final int n;
    private final Device device;
    private final Stream held;
    private final Stream other;
    private final DeviceArray<Integer> array;

    Scene(int n, DeviceOptions options) {
      this.n = n;
      device = Ferry.open(backend, 0, options);
      held = backend.hold(device.newStream("held"));
      other = device.newStream("held");
      array = allocate(n + CALLS);
      device.defaultStream().fill(array, 0);
      device.synchronize();
    }

    DeviceArray<Integer> allocate(long length) {
      DeviceArray<Integer> made = device.allocate(INT32, length);
      arrays.add(made);
      return made;
    }

    DeviceArray<Integer> at(int index) {
      return array.subBuffer(index, 1);
    }

    void onNewStream(Consumer<Stream> work) {
      try (Stream stream = device.newStream("held")) {
        work.accept(stream);
      }
    }

    void useAndClose(Stream stream, long length) {
      try (DeviceArray<Integer> brief = device.allocate(INT32, length)) {
        stream.fill(brief.subBuffer(0, 1), 1);
      }
    }

    /** Does {@code step} n times, and returns it to be measured. */
    IntConsumer repeat(IntConsumer step) {
      IntStream.range(0, n).forEach(step);
      return i -> step.accept(n + i);
    }

    @Override
    public void close() {
      backend.releaseAll();
      device.synchronize();
      arrays.forEach(DeviceArray::close);
      device.close();
    }
  }

  enum Case {
    REFUSAL_AMONG_OPEN_ARRAYS,
    WIDE_READ_OF_ONE_STREAMS_SLICES,
    WIDE_READ_OF_MANY_STREAMS_SLICES,
    STREAMS_THAT_WRITE_ONE_RANGE,
    STREAMS_THAT_READ_ONE_RANGE,
    STREAMS_THAT_WRITE_THEIR_OWN_SLICES,
    STREAMS_THAT_CLOSE_BUSY_ARRAYS,
    STREAMS_THAT_NEED_SLOTS,
    STREAMS_IN_A_PROFILE,
    BUSY_ARRAYS_WITHOUT_A_POOL,
    OLD_WORK_BEHIND_MANY_EVENTS,
    IDLE_STREAMS,
    MAPPINGS
  }

  private static IntConsumer prepare(Case kind, Scene s) {
    DeviceArray<Integer> ends = s.array.slice(0, 0, s.n - 1, s.n - 2);
    return switch (kind) {
      case REFUSAL_AMONG_OPEN_ARRAYS -> {
        var _ = s.repeat(i -> s.allocate(1 + i % 7));
        yield _ ->
            assertThrows(DeviceOutOfMemoryException.class, () -> s.device.allocate(INT8, 1 << 24));
      }
      case WIDE_READ_OF_ONE_STREAMS_SLICES, WIDE_READ_OF_MANY_STREAMS_SLICES -> {
        var _ =
            kind == Case.WIDE_READ_OF_ONE_STREAMS_SLICES
                ? s.repeat(i -> s.held.fill(s.at(i), i))
                : s.repeat(i -> s.onNewStream(stream -> stream.fill(s.at(i), i)));
        DeviceArray<Integer> target = s.allocate(2);
        s.other.copy(ends, target);
        yield _ -> s.other.copy(ends, target);
      }
      case STREAMS_THAT_WRITE_ONE_RANGE ->
          s.repeat(i -> s.onNewStream(stream -> stream.fill(s.at(0), i)));
      case STREAMS_THAT_READ_ONE_RANGE ->
          s.repeat(_ -> s.onNewStream(stream -> stream.copy(s.at(0), s.allocate(1))));
      case STREAMS_THAT_WRITE_THEIR_OWN_SLICES ->
          s.repeat(i -> s.onNewStream(stream -> stream.fill(s.at(i), i)));
      case STREAMS_THAT_CLOSE_BUSY_ARRAYS ->
          s.repeat(_ -> s.onNewStream(stream -> s.useAndClose(stream, 4)));
      case STREAMS_THAT_NEED_SLOTS ->
          s.repeat(
              i ->
                  s.onNewStream(
                      stream -> {
                        if (i % 10 == 0) {
                          stream.copy(HostArray.of(new int[1]), s.at(i));
                        }
                      }));
      case STREAMS_IN_A_PROFILE -> {
        var _ = s.device.startProfile();
        yield s.repeat(i -> s.onNewStream(stream -> stream.fill(s.at(i), i)));
      }
      case BUSY_ARRAYS_WITHOUT_A_POOL -> s.repeat(i -> s.useAndClose(s.held, 1 + i % 1000));
      case OLD_WORK_BEHIND_MANY_EVENTS -> {
        s.held.fill(s.at(0), 1);
        var _ = s.repeat(_ -> s.held.record());
        yield _ -> s.onNewStream(stream -> stream.copy(s.at(0), s.allocate(1)));
      }
      case IDLE_STREAMS -> {
        var _ = s.repeat(i -> s.device.newStream("idle").fill(s.at(i), i));
        s.device.synchronize();
        yield _ -> {
          s.device.synchronize();
          assertTrue(s.device.failure().isEmpty());
        };
      }
      case MAPPINGS ->
          s.repeat(
              _ -> {
                HostArray<Integer> host = HostArray.of(new int[1]);
                s.arrays.add(s.device.map(host));
                assertTrue(s.device.mapped(host).isPresent());
              });
    };
  }

  /** Returns the CPU time of the cheapest tenth of the calls, which leaves out one-off costs. */
  private static long cost(Case kind, int n) {
    DeviceOptions options = DeviceOptions.defaults();
    try (Scene scene =
        new Scene(n, kind == Case.BUSY_ARRAYS_WITHOUT_A_POOL ? options.withoutPool() : options)) {
      IntConsumer call = prepare(kind, scene);
      long least = Long.MAX_VALUE;
      for (int first = 0; first < CALLS; first += CALLS / 10) {
        long start = THREADS.getCurrentThreadCpuTime();
        IntStream.range(first, first + CALLS / 10).forEach(call);
        least = Math.min(least, THREADS.getCurrentThreadCpuTime() - start);
      }
      return least;
    }
  }

  @ParameterizedTest
  @EnumSource
  void theCostIsFlat(Case kind) {
    long few = cost(kind, FEW);
    assumeTrue(few > 0, "This system's clock of CPU time is too coarse");
    long many = cost(kind, MANY);
    assertTrue(many < TOLERANCE * few, () -> "%s ns with few, %s with many".formatted(few, many));
  }
}
