package dev.ferry.benchmarks.harness;

import static dev.ferry.DataType.INT8;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;

/** An open device, random data, and everything that a row must close afterwards. */
public final class Rig implements AutoCloseable {
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();
  private final SplittableRandom random = new SplittableRandom();
  private final String selector;
  private final Effort effort;
  private final Device device;

  /** Opens the device that {@code selector} names. */
  public Rig(String selector, Effort effort) {
    this.selector = selector;
    this.effort = effort;
    this.device = anotherDevice();
  }

  /** Returns the device under test. */
  public Device device() {
    return device;
  }

  /** Opens the same device again, with pools and records of its own. */
  public Device anotherDevice() {
    return own(Ferry.open(selector));
  }

  /** Returns the default stream of the device under test. */
  public Stream stream() {
    return device.defaultStream();
  }

  /** Returns {@code timed}, or {@code checked} in a run that only checks the data. */
  public int size(int timed, int checked) {
    return effort == Effort.CHECK ? checked : timed;
  }

  /** Closes {@code resource} with this rig, before anything that it was given earlier. */
  public <C extends AutoCloseable> C own(C resource) {
    owned.push(resource);
    return resource;
  }

  /** Returns a new arena that is closed with this rig. */
  @SuppressWarnings("MustBeClosedChecker")
  public Arena arena() {
    return own(Arena.ofShared());
  }

  /** Returns new random bytes. */
  public byte[] noise(int byteSize) {
    byte[] bytes = new byte[byteSize];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Returns new normally distributed numbers, among which nearly every addition rounds. */
  public double[] gaussians(int count) {
    return DoubleStream.generate(random::nextGaussian).limit(count).toArray();
  }

  /** Returns a new device array of zeros. */
  public <T> DeviceArray<T> zeros(DataType<T> type, long... extents) {
    return own(device.allocate(type, extents));
  }

  /** Returns a new device array that holds {@code bytes}. */
  public <T> DeviceArray<T> onDevice(byte[] bytes, DataType<T> type, long... extents) {
    return own(device.copyOf(HostArray.of(type, MemorySegment.ofArray(bytes)).reshape(extents)));
  }

  /** Returns a new device array that holds {@code data}. */
  public <T> DeviceArray<T> onDevice(HostArray<T> data) {
    return own(device.copyOf(data));
  }

  /** Returns a new pinned array of zeros. */
  public HostPinnedArray<Byte> pinned(long byteSize) {
    return own(device.allocatePinned(INT8, byteSize));
  }

  /** Returns a new pinned array that holds {@code bytes}. */
  public HostPinnedArray<Byte> pinned(byte[] bytes) {
    HostPinnedArray<Byte> array = pinned(bytes.length);
    array.segment().copyFrom(MemorySegment.ofArray(bytes));
    return array;
  }

  /** Returns a native handle of the device's context, for a baseline to work in. */
  public <H> H context(Class<H> type) {
    AtomicReference<H> context = new AtomicReference<>();
    stream().interop(List.of(), List.of(), scope -> context.set(scope.context(type)));
    return requireNonNull(context.get());
  }

  /**
   * Returns a contender that queues {@code operations} on the default stream and waits for them.
   */
  public Contender contender(long operations, Runnable queue, byte[] expected, NdArray<?> target) {
    Stream stream = stream();
    Runnable work =
        () -> {
          queue.run();
          stream.synchronize();
        };
    return new Contender(operations, work, () -> expect(expected, target));
  }

  /** Returns a sweeper whose {@code launch} queues one sweep on the default stream. */
  public Sweeper sweeper(Consumer<Float> launch, DeviceArray<?> target) {
    Stream stream = stream();
    return new Sweeper(
        weights -> {
          for (float a : weights) {
            launch.accept(a);
          }
          stream.synchronize();
        },
        () -> download(target.reshape(target.length())));
  }

  /** Throws unless the contiguous array {@code arrived} holds {@code expected}. */
  public void expect(byte[] expected, NdArray<?> arrived) {
    expect(expected, download(arrived));
  }

  private MemorySegment download(NdArray<?> arrived) {
    byte[] bytes = new byte[(int) arrived.byteSize()];
    Device owner = arrived instanceof DeviceArray<?> array ? array.device() : device;
    owner.defaultStream().copy(arrived.reinterpret(INT8), HostArray.of(bytes));
    return MemorySegment.ofArray(bytes);
  }

  /** Throws unless {@code arrived} holds {@code expected}. */
  public static void expect(byte[] expected, MemorySegment arrived) {
    expect(MemorySegment.ofArray(expected), arrived);
  }

  /** Throws unless {@code arrived} holds {@code expected}. */
  public static void expect(MemorySegment expected, MemorySegment arrived) {
    long index = arrived.mismatch(expected);
    if (index >= 0) {
      throw new IllegalStateException(
          "Wrong data arrived: byte %s of %s is %s, not %s"
              .formatted(
                  index,
                  expected.byteSize(),
                  arrived.get(JAVA_BYTE, index),
                  expected.get(JAVA_BYTE, index)));
    }
  }

  /**
   * Throws unless {@code arrived} holds doubles that are within {@code error} of those expected.
   */
  public static void expectNear(double[] expected, MemorySegment arrived, double error) {
    for (int i = 0; i < expected.length; i++) {
      double value = arrived.getAtIndex(JAVA_DOUBLE_UNALIGNED, i);
      if (!(Math.abs(value - expected[i]) <= error)) {
        throw new IllegalStateException(
            "Wrong data arrived: element %s of %s is %s, not %s"
                .formatted(i, expected.length, value, expected[i]));
      }
    }
  }

  @Override
  public void close() {
    IllegalStateException failure = null;
    while (!owned.isEmpty()) {
      try {
        owned.pop().close();
      } catch (Exception e) {
        failure = failure == null ? new IllegalStateException("Closing failed", e) : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }
}
