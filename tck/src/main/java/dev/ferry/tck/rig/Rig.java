package dev.ferry.tck.rig;

import static dev.ferry.DataType.INT8;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Kind.PLAIN;
import static org.junit.jupiter.api.Assertions.fail;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.io.Closer;
import com.google.common.primitives.Longs;
import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import dev.ferry.tck.probe.Probe;
import dev.ferry.tck.probe.Watch;
import dev.ferry.tck.report.Size;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One test's device, the probe beneath it, and its arrays. Closing the rig closes them all. */
public final class Rig implements AutoCloseable {
  /** 2<sup>10</sup>. */
  public static final int KIB = 1 << 10;

  /** 2<sup>20</sup>. */
  public static final int MIB = 1 << 20;

  /** 2<sup>30</sup>. */
  public static final long GIB = 1L << 30;

  private final Candidate candidate;
  private final long seed;
  private final Size size;
  private final Random random;
  private final Supplier<Probe> probe;
  private final Supplier<Device> device;
  private final Deque<AutoCloseable> kept = new ConcurrentLinkedDeque<>();
  private final List<Shadowed<?>> shadowed = new ArrayList<>();
  private final Script script = new Script();
  private int arraysMade;
  private volatile boolean hasDevice;
  private volatile @Nullable String awaited;

  /** A rig on the candidate's shared driver. It opens nothing until it is used. */
  public Rig(Candidate candidate, long seed, Size size) {
    this(candidate, seed, size, candidate::sharedDriver, options());
  }

  private Rig(
      Candidate candidate, long seed, Size size, Supplier<Driver> driver, DeviceOptions options) {
    this.candidate = candidate;
    this.seed = seed;
    this.size = size;
    random = new Random(seed);
    probe =
        Suppliers.memoize(
            () -> {
              Probe made = new Watch().open(driver, candidate.info());
              kept.addLast(
                  () -> {
                    // A device closes its driver itself, but later if a native call holds memory.
                    if (!hasDevice && !made.isClosed()) {
                      made.close();
                    }
                  });
              kept.addLast(made::verify);
              return made;
            });
    device =
        Suppliers.memoize(
            () -> {
              Probe watcher = probe.get();
              hasDevice = true;
              Device opened = candidate.open(watcher, options);
              kept.addFirst(
                  () -> {
                    watcher.abandon();
                    opened.close();
                  });
              return opened;
            });
  }

  /** Returns the user's options without their limits, which are not the driver's business. */
  public static DeviceOptions options() {
    return DeviceOptions.defaults().withMemoryLimit(Long.MAX_VALUE).withPinnedLimit(Long.MAX_VALUE);
  }

  /** Returns a rig with another device on the same driver. */
  public Rig another(DeviceOptions options) {
    return keep(new Rig(candidate, random.nextLong(), size, candidate::sharedDriver, options));
  }

  /** Returns a rig with a real driver of its own, which closes with its device. */
  public Rig independent() {
    return keep(new Rig(candidate, random.nextLong(), size, candidate::newDriver, options()));
  }

  /** Returns a rig on the backend's next device, or ends the test if there is only this one. */
  public Rig onSecondDevice() {
    Candidate second =
        candidate
            .next()
            .orElseThrow(() -> Skip.notApplicable("Backend.devices: there is one device"));
    return keep(new Rig(second, random.nextLong(), size, second::newDriver, options()));
  }

  /** Returns the timed marker that is as old as the shared driver, if that has a clock. */
  public Optional<Epoch> epoch() {
    return candidate.epoch();
  }

  /** Returns a rig that starts from {@code otherSeed}, for the caller to close. */
  public Rig seeded(long otherSeed) {
    return new Rig(candidate, otherSeed, size);
  }

  /** Returns the backend itself, with no probe. */
  public Backend backend() {
    return candidate.backend();
  }

  /** Returns what the device says of itself. */
  public DeviceInfo info() {
    return candidate.info();
  }

  /** Returns the device, which is opened on first use. */
  public Device device() {
    return device.get();
  }

  /** Returns the default stream. */
  public Stream stream() {
    return device().defaultStream();
  }

  /** Returns the driver that the device sees. */
  public Probe probe() {
    return probe.get();
  }

  /** Returns the run's seed. */
  public long seed() {
    return seed;
  }

  /** Returns the test's source of noise. */
  public Random random() {
    return random;
  }

  /** Returns the one of three figures that suits the run's size. */
  public int scaled(int reduced, int normal, int thorough) {
    return switch (size) {
      case REDUCED -> reduced;
      case DEFAULT -> normal;
      case THOROUGH -> thorough;
    };
  }

  /** Returns whether the run may take gigabytes and minutes. */
  public boolean isThorough() {
    return size == Size.THOROUGH;
  }

  /** Returns whether the run is for a simulator. */
  public boolean isReduced() {
    return size == Size.REDUCED;
  }

  /** Returns {@code bytes}, or less if the run is reduced, or the device or the heap is small. */
  public int fit(int bytes) {
    long room =
        Longs.min(
            info().maxAllocationBytes(),
            info().totalBytes() / 8,
            Runtime.getRuntime().maxMemory() / 8);
    return (int) Math.min(scaled(Math.min(bytes, 64 * KIB), bytes, bytes), room);
  }

  /** Ends the test as not applicable if the device lacks {@code capability}. */
  public void require(Capability capability) {
    Optional<String> reason = info().unsupportedReason(capability);
    if (reason.isPresent()) {
      throw Skip.notApplicable(capability + ": " + reason.get());
    }
  }

  /** Ends the test as not applicable if the device can have no array of {@code bytes}. */
  public void requireRoom(long bytes) {
    if (bytes > info().maxAllocationBytes()) {
      throw Skip.notApplicable(
          "maxAllocationBytes: the test needs %s, and the device offers %s"
              .formatted(bytes, info().maxAllocationBytes()));
    }
  }

  /** Waits for {@code condition}. If it never comes, the time limit reports {@code what}. */
  public void eventually(String what, BooleanSupplier condition) throws InterruptedException {
    awaited = what;
    while (!condition.getAsBoolean()) {
      Thread.sleep(1);
    }
    awaited = null;
  }

  /** Returns what {@link #eventually} has not seen come, to any thread. */
  public Optional<String> awaited() {
    return Optional.ofNullable(awaited);
  }

  /** Returns {@code resource}, and closes it when the test ends, the latest first. */
  public <R extends AutoCloseable> R keep(R resource) {
    kept.addFirst(resource);
    return resource;
  }

  /** Returns a new device array with no shadow. */
  public <T> DeviceArray<T> allocate(DataType<T> type, long... extents) {
    requireRoom(byteSize(type, extents));
    return keep(device().allocate(type, extents));
  }

  /** Returns a new pinned array with no shadow. */
  public <T> HostPinnedArray<T> allocatePinned(DataType<T> type, long... extents) {
    requireRoom(byteSize(type, extents));
    return keep(device().allocatePinned(type, extents));
  }

  /** Returns a new row-major array of random bits. */
  public <T> Shadowed<T> noise(Kind kind, DataType<T> type, long... extents) {
    return noise(kind, type, ROW_MAJOR, extents);
  }

  /** Returns a new array of random bits. */
  public <T> Shadowed<T> noise(Kind kind, DataType<T> type, Layout layout, long... extents) {
    return holding(bytes(Math.toIntExact(byteSize(type, extents))), kind, type, layout, extents);
  }

  /** Returns a new array whose storage holds {@code bytes}. */
  public <T> Shadowed<T> holding(
      byte[] bytes, Kind kind, DataType<T> type, Layout layout, long... extents) {
    Shadowed<T> made = declare(" // then filled with noise", kind, type, layout, extents);
    System.arraycopy(bytes, 0, made.shadow(), 0, bytes.length);
    if (made.array() instanceof HostArray<T> host) {
      host.segment().copyFrom(MemorySegment.ofArray(bytes));
    } else {
      stream().copy(HostArray.of(bytes), made.array().reinterpret(INT8));
    }

    return made;
  }

  /** Returns a new array that nothing has touched, and that should read as zero. */
  public <T> Shadowed<T> fresh(Kind kind, DataType<T> type, Layout layout, long... extents) {
    return declare("", kind, type, layout, extents);
  }

  private <T> Shadowed<T> declare(
      String comment, Kind kind, DataType<T> type, Layout layout, long... extents) {
    int bytes = Math.toIntExact(byteSize(type, extents));
    requireRoom(kind == PLAIN ? 0 : bytes);
    String shape = layout + (extents.length == 0 ? "" : ", ") + Literal.list(extents);
    String name = "a" + arraysMade++;
    NdArray<T> array =
        switch (kind) {
          case DEVICE -> keep(device().allocate(type, layout, extents));
          case PINNED -> keep(device().allocatePinned(type, layout, extents));
          case PLAIN -> HostArray.of(type, plainMemory(bytes)).reshape(layout, extents);
        };
    Shadowed<T> made = new Shadowed<>(name, array.named(name), layout, new byte[bytes], script);
    script.declare(
        made,
        "var %s = %s;%s"
            .formatted(
                name,
                switch (kind) {
                  case DEVICE -> "device.allocate(%s, %s)".formatted(type, shape);
                  case PINNED -> "device.allocatePinned(%s, %s)".formatted(type, shape);
                  case PLAIN ->
                      "HostArray.of(%s, MemorySegment.ofArray(new byte[%s])).reshape(%s)"
                          .formatted(type, bytes, shape);
                },
                comment));
    shadowed.add(made);
    return made;
  }

  private MemorySegment plainMemory(int bytes) {
    int skew = random.nextInt(4);
    return (random.nextBoolean()
            ? MemorySegment.ofArray(new byte[bytes + skew])
            : Arena.ofAuto().allocate(bytes + skew))
        .asSlice(skew);
  }

  /** Returns random bytes. */
  public byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    new SplittableRandom(random.nextLong()).nextBytes(bytes);
    return bytes;
  }

  /** Returns an element of random bits. */
  public <T> T value(DataType<T> type) {
    return type.read(MemorySegment.ofArray(bytes(type.byteSize())), 0);
  }

  /** Copies on the default stream, and in the shadows. */
  public <T> void copy(Shadowed<T> source, Shadowed<T> target) {
    copy(stream(), source, target);
  }

  /** Copies on {@code stream}, and in the shadows. */
  public <T> void copy(Stream stream, Shadowed<T> source, Shadowed<T> target) {
    String name = variable(stream);
    target.modelCopy(() -> "%s.copy(%s, %s);".formatted(name, source, target), source);
    stream.copy(source.array(), target.array());
  }

  /** Fills on the default stream, and in the shadow. */
  public <T> void fill(Shadowed<T> target, T value) {
    fill(stream(), target, value);
  }

  /** Fills on {@code stream}, and in the shadow. */
  public <T> void fill(Stream stream, Shadowed<T> target, T value) {
    String name = variable(stream);
    target.modelFill(() -> "%s.fill(%s, %s);".formatted(name, target, Literal.of(value)), value);
    stream.fill(target.array(), value);
  }

  /** Sets one element of a host array of rank 1, and of its shadow. */
  public <T> void set(Shadowed<T> target, long index, T value) {
    target
        .select(0, index)
        .modelFill(() -> "%s.set(%s, %s);".formatted(target, index, Literal.of(value)), value);
    target.host().set(index, value);
  }

  /** Closes an array, whose shadow is no longer compared. */
  public void discard(Shadowed<?> array) {
    if (array.array() instanceof AutoCloseable) {
      note("%s.close();".formatted(array.root()));
      kept.remove(array.root().array());
    }
    shadowed.remove(array.root());
    script.forget(array.root());
    array.close();
  }

  /** Compares every byte of every open array, and then discards them all. */
  public void assertMatchesShadowAndClear() {
    assertMatchesShadow();
    List.copyOf(shadowed).forEach(this::discard);
    script.clear();
  }

  /** Compares every byte of every open array with its shadow. */
  public void assertMatchesShadow() {
    shadowed.forEach(array -> assertMatchesShadow(stream(), array));
  }

  /** Compares the whole storage of one array, read on {@code stream}, and returns what it read. */
  public byte[] assertMatchesShadow(Stream stream, Shadowed<?> array) {
    Shadowed<?> root = array.root();
    byte[] actual = new byte[root.shadow().length];
    if (root.array() instanceof HostArray<?> host) {
      MemorySegment.ofArray(actual).copyFrom(host.segment());
    } else {
      stream.copy(root.array().reinterpret(INT8), HostArray.of(actual));
    }
    Optional<String> difference =
        Difference.of(root + "'s storage", root.array().type(), root.shadow(), actual);
    if (difference.isPresent()) {

      fail(
          "%s It was read %s, after:%s"
              .formatted(
                  difference.get(),
                  root.array() instanceof HostArray
                      ? "by segment()"
                      : "by %s.copy".formatted(variable(stream)),
                  script.trace(root, Arrays.mismatch(root.shadow(), actual))));
    }
    return actual;
  }

  /** Adds a line of Java to what a failure shows. */
  public void note(String line) {
    script.remark(line);
  }

  /** Returns what the test has done, as lines of Java. */
  public List<String> script() {
    return script.lines();
  }

  /** Returns what the script calls {@code stream}. */
  public String variable(Stream stream) {
    return stream == stream.device().defaultStream() ? "stream" : stream.name();
  }

  private static long byteSize(DataType<?> type, long[] extents) {
    return Arrays.stream(extents).reduce(type.byteSize(), Math::multiplyExact);
  }

  /** Closes everything, and fails if Ferry made an illegal request or left something open. */
  @Override
  public void close() {
    Closer closer = Closer.create();
    for (AutoCloseable resource = kept.pollLast(); resource != null; resource = kept.pollLast()) {
      closer.register(unchecked(resource));
    }
    try {
      closer.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Closeable unchecked(AutoCloseable resource) {
    return () -> {
      try {
        resource.close();
      } catch (Exception e) {
        Throwables.throwIfUnchecked(e);
        throw new IOException(e);
      }
    };
  }
}
