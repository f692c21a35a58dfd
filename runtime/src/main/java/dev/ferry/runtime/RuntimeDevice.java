package dev.ferry.runtime;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.ferry.Access;
import dev.ferry.Counters;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Layout;
import dev.ferry.MemoryStats;
import dev.ferry.NdArray;
import dev.ferry.Placement;
import dev.ferry.Priority;
import dev.ferry.Profile;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.internal.Shape;
import dev.ferry.internal.View;
import dev.ferry.runtime.copy.Copies;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.PinnedStorage;
import dev.ferry.runtime.lambda.Lambdas;
import dev.ferry.runtime.memory.Allocation;
import dev.ferry.runtime.memory.Space;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.order.Timeline;
import dev.ferry.runtime.replay.Bundles;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A device, as applications see it. */
final class RuntimeDevice implements Device {
  private final DeviceState state;
  private final Placement placement;
  private final Mappings mappings = new Mappings();
  private final Supplier<Lambdas> lambdas;
  private final Bundles bundles;
  private final Stream defaultStream;
  private final Supplier<Stream> uploadStream = standard("upload");
  private final Supplier<Stream> downloadStream = standard("download");
  private final Supplier<Stream> computeStream = standard("compute");
  private volatile boolean hasSeveralStreams;

  RuntimeDevice(DeviceState state, Placement placement, DeviceOptions options) {
    this.state = state;
    this.placement = placement;
    lambdas = Suppliers.memoize(() -> new Lambdas(state, options));
    bundles = new Bundles(state);
    defaultStream = stream("default", Priority.NORMAL, RuntimeStream.Closer.DEVICE);
    hasSeveralStreams = false;
    state.failure().belongTo(this);
  }

  private Supplier<Stream> standard(String name) {
    return Suppliers.memoize(() -> stream(name, Priority.NORMAL, RuntimeStream.Closer.DEVICE));
  }

  private Stream stream(String name, Priority priority, RuntimeStream.Closer closer) {
    Timeline timeline = state.whileAlive(() -> state.timelines().open(name, priority));
    hasSeveralStreams = true;
    return new RuntimeStream(this, new Lane(state, timeline, () -> hasSeveralStreams), closer);
  }

  DeviceState state() {
    return state;
  }

  Lambdas lambdas() {
    return lambdas.get();
  }

  Bundles bundles() {
    return bundles;
  }

  /** Returns an array of rank 1 for Ferry's own use, if the limit and the driver have room. */
  <T> @Nullable DeviceArray<T> tryAllocateBuffer(DataType<T> type, long length) {
    Shape shape = Shape.line(type.byteSize(), 0, length);
    return state.allocator().tryTemporary(shape.byteSize()) instanceof Allocation allocation
        ? new DeviceView<>(
            this, new ArrayStorage(state, allocation), type, shape, Access.READ_WRITE)
        : null;
  }

  Mappings mappings() {
    return mappings;
  }

  @Override
  public DeviceInfo info() {
    return state.info();
  }

  @Override
  public Placement placement() {
    return placement;
  }

  @Override
  public <T> DeviceArray<T> allocate(DataType<T> type, long... extents) {
    return allocate(type, Layout.ROW_MAJOR, extents);
  }

  @Override
  public <T> DeviceView<T> allocate(DataType<T> type, Layout layout, long... extents) {
    Shape shape = Shape.dense(type.byteSize(), 0, layout, extents);
    return new DeviceView<>(
        this,
        new ArrayStorage(state, allocate(Space.DEVICE, shape)),
        type,
        shape,
        Access.READ_WRITE);
  }

  @Override
  public <T> HostPinnedArray<T> allocatePinned(DataType<T> type, long... extents) {
    return allocatePinned(type, Layout.ROW_MAJOR, extents);
  }

  @Override
  public <T> HostPinnedArray<T> allocatePinned(DataType<T> type, Layout layout, long... extents) {
    Shape shape = Shape.dense(type.byteSize(), 0, layout, extents);
    return new PinnedView<>(
        this,
        new PinnedStorage(state, allocate(Space.PINNED, shape)),
        type,
        shape,
        Access.READ_WRITE);
  }

  private Allocation allocate(Space space, Shape shape) {
    state.checkUsable();
    return state.allocator().allocate(space, shape.byteSize());
  }

  private <T> DeviceView<T> allocateLike(View<T, ?, ?> model, Layout layout) {
    DeviceView<T> array = allocate(model.type(), layout, model.extents());
    array.storage().rename(model.name());
    return array;
  }

  @Override
  public <T> DeviceArray<T> copyOf(NdArray<T> source) {
    return defaultStream.copyOf(source);
  }

  @Override
  public <T> DeviceArray<T> copyOf(NdArray<T> source, Layout layout) {
    return defaultStream.copyOf(source, layout);
  }

  <T> DeviceArray<T> copyOf(Lane lane, View<T, ?, ?> source, Layout layout) {
    lane.checkUsable();
    Copies.checkSource(state, source);
    DeviceView<T> copy = allocateLike(source, layout);
    try {
      Copies.copy(lane, source, copy);
      return copy;
    } catch (RuntimeException | Error e) {
      copy.close();
      throw e;
    }
  }

  @Override
  public <T> DeviceArray<T> adopt(
      Object handle, Runnable release, DataType<T> type, Layout layout, long... extents) {
    Shape shape = Shape.dense(type.byteSize(), 0, layout, extents);
    boolean readOnly = handle instanceof MemorySegment segment && segment.isReadOnly();
    Access access = readOnly ? Access.READ_ONLY : Access.READ_WRITE;
    return Foreign.adopt(this, handle, 0, release, type, access, shape);
  }

  @Override
  public <T> DeviceArray<T> adopt(
      Object handle,
      long byteOffset,
      Runnable release,
      DataType<T> type,
      Access access,
      long[] extents,
      long[] strides) {
    Shape shape = Shape.strided(type.byteSize(), extents, strides);
    return Foreign.adopt(this, handle, byteOffset, release, type, access, shape);
  }

  @Override
  public <T> HostPinnedArray<T> pin(HostArray<T> host) {
    return Foreign.pin(this, View.of(host, "host array"));
  }

  @Override
  public <T> DeviceArray<T> map(HostArray<T> host) {
    View<T, ?, ?> view = View.of(host, "host array");
    state.checkUsable();
    view.checkOpen();
    view.checkContiguous("map");
    mappings.checkUnmapped(view);
    DeviceView<T> twin = allocateLike(view, view.shape().layout());
    try {
      mappings.add(view, twin);
      return twin;
    } catch (IllegalStateException lostRace) {
      twin.close();
      throw lostRace;
    }
  }

  @Override
  public <T> Optional<DeviceArray<T>> mapped(HostArray<T> host) {
    View<T, ?, ?> view = View.of(host, "host array");
    state.checkAlive();
    view.checkOpen();
    return mappings.twinOf(view);
  }

  View<?, ?, ?> twinOf(HostArray<?> host) {
    DeviceArray<?> twin =
        mapped(host)
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "%s does not lie inside an array that is mapped on %s. Call map first."
                            .formatted(host, this)));
    return View.of(twin, "twin");
  }

  @Override
  public Stream defaultStream() {
    state.checkOpen();
    return defaultStream;
  }

  @Override
  public Stream uploadStream() {
    state.checkOpen();
    return uploadStream.get();
  }

  @Override
  public Stream downloadStream() {
    state.checkOpen();
    return downloadStream.get();
  }

  @Override
  public Stream computeStream() {
    state.checkOpen();
    return computeStream.get();
  }

  @Override
  public Stream newStream(String name) {
    return newStream(name, Priority.NORMAL);
  }

  @Override
  public Stream newStream(String name, Priority priority) {
    requireNonNull(name, "name");
    requireNonNull(priority, "priority");
    state.checkUsable();
    return stream(name, priority, RuntimeStream.Closer.USER);
  }

  @Override
  public Recording record(Consumer<? super Stream> body) {
    requireNonNull(body, "body");
    state.checkUsable();
    return RecordingStream.capture(this, body);
  }

  @Override
  public void synchronize() {
    state.checkUsable();
    state.runWhileAlive(state.timelines()::synchronize);
    bundles.releaseIdle();
    state.allocator().freeExcess();
    state.allocator().releaseAdopted();
  }

  @Override
  public Optional<DeviceException> failure() {
    state.timelines().probe();
    return state.failure().first();
  }

  @Override
  public MemoryStats memory() {
    return state.whileOpen(state.allocator()::stats);
  }

  @Override
  public Counters counters() {
    return state.whileOpen(() -> RuntimeCounters.of(state));
  }

  @Override
  public void trim() {
    state.checkUsable();
    state.runWhileAlive(state.allocator()::trim);
    bundles.releaseIdle();
  }

  @Override
  public Profile startProfile() {
    state.checkUsable();
    return state.whileAlive(state::startProfile);
  }

  @Override
  public void close() {
    Callbacks.checkOutside();
    state.close(bundles::releaseAll);
    mappings.clear();
  }

  @Override
  public String toString() {
    return info().toString();
  }
}
