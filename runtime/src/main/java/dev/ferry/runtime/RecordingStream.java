package dev.ferry.runtime;

import static java.util.Objects.requireNonNull;

import dev.ferry.Access;
import dev.ferry.Body1;
import dev.ferry.Body2;
import dev.ferry.Body3;
import dev.ferry.Combiner;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Event;
import dev.ferry.ExactSum;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.Layout;
import dev.ferry.Loan;
import dev.ferry.NativeAction;
import dev.ferry.NdArray;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.Term1;
import dev.ferry.Term2;
import dev.ferry.Term3;
import dev.ferry.internal.View;
import dev.ferry.runtime.convert.Conversion;
import dev.ferry.runtime.copy.CopyStep;
import dev.ferry.runtime.copy.FillStep;
import dev.ferry.runtime.device.ArrayStorage;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.Step;
import dev.ferry.runtime.kernel.Launches;
import dev.ferry.runtime.lambda.Extents;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.order.Use;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The stream that the body of {@code Device.record} is given. It prepares, and runs nothing. */
final class RecordingStream implements Stream {
  private static final String INSIDE =
      "the body of Device.record. Give its operations to the stream that it is passed, and do the"
          + " rest before or after";
  private static final String RETURNS_A_VALUE =
      "it waits for its result. Use reduceInto, which leaves that on the device";

  private final RuntimeDevice device;
  private final List<Step> steps = new ArrayList<>();
  private final Set<RuntimeRecording> included = new LinkedHashSet<>();
  private volatile boolean hasEnded;

  private RecordingStream(RuntimeDevice device) {
    this.device = device;
  }

  /** Returns what {@code body} calls on a new stream (REPLAY-2). */
  static Recording capture(RuntimeDevice device, Consumer<? super Stream> body) {
    RecordingStream stream = new RecordingStream(device);
    try {
      Callbacks.run(INSIDE, () -> body.accept(stream));
    } finally {
      stream.hasEnded = true;
    }
    synchronized (stream) {
      return new RuntimeRecording(device, stream.steps, stream.included);
    }
  }

  private void checkUsable() {
    device.state().checkAlive();
    if (hasEnded) {
      throw new IllegalStateException(
          "The stream of a recording is closed once Device.record has returned");
    }
  }

  private synchronized void add(Step step) {
    checkUsable();
    steps.add(step);
  }

  /** Returns the view of an array that the device may touch after a call has returned. */
  private <T> View<T, ?, ?> own(NdArray<T> array, String role) {
    View<T, ?, ?> view = View.of(array, role);
    checkUsable();
    view.checkOpen();
    if (!(view.storage() instanceof ArrayStorage storage)) {
      throw new IllegalArgumentException(
          "A recording cannot touch plain memory, but the %s is %s. Use allocatePinned or pin"
              .formatted(role, view));
    }
    if (storage.home() != device.state()) {
      throw new IllegalArgumentException(
          "A recording on %s cannot touch another device's array, but the %s is %s"
              .formatted(device, role, view));
    }
    return view;
  }

  private IllegalStateException refuse(String method, String why) {
    checkUsable();
    return new IllegalStateException(method + " cannot be recorded, because " + why);
  }

  @Override
  public Device device() {
    return device;
  }

  @Override
  public String name() {
    return "recording";
  }

  @Override
  public <T> void copy(NdArray<T> source, NdArray<T> target) {
    addCopy(source, target);
  }

  private void addCopy(NdArray<?> source, NdArray<?> target) {
    add(new CopyStep(device.state(), own(source, "source"), own(target, "target")));
  }

  @Override
  public <T> DeviceArray<T> copyOf(NdArray<T> source) {
    throw refuse("copyOf", "it allocates. Allocate the array first, and record a copy");
  }

  @Override
  public <T> DeviceArray<T> copyOf(NdArray<T> source, Layout layout) {
    return copyOf(source);
  }

  @Override
  public <T> void fill(NdArray<T> target, T value) {
    add(new FillStep<>(device.state(), own(target, "target"), value));
  }

  @Override
  public void toDevice(HostArray<?> mapped) {
    addCopy(own(mapped, "host array"), device.twinOf(mapped));
  }

  @Override
  public void fromDevice(HostArray<?> mapped) {
    View<?, ?, ?> host = own(mapped, "host array");
    addCopy(device.twinOf(mapped), host);
  }

  @Override
  public void forEach(long n, Body1 body) {
    forEach(Extents.of(n), Body1.class, body);
  }

  @Override
  public void forEach(long m, long n, Body2 body) {
    forEach(Extents.of(m, n), Body2.class, body);
  }

  @Override
  public void forEach(long l, long m, long n, Body3 body) {
    forEach(Extents.of(l, m, n), Body3.class, body);
  }

  private void forEach(Extents extents, Class<?> face, Object body) {
    checkUsable();
    add(device.lambdas().prepareForEach(extents, face, body));
  }

  @Override
  public <T> T reduce(long n, Term1<T> term, T ifEmpty, Combiner<T> combiner) {
    throw refuse("reduce", RETURNS_A_VALUE);
  }

  @Override
  public <T> T reduce(long m, long n, Term2<T> term, T ifEmpty, Combiner<T> combiner) {
    throw refuse("reduce", RETURNS_A_VALUE);
  }

  @Override
  public <T> T reduce(long l, long m, long n, Term3<T> term, T ifEmpty, Combiner<T> combiner) {
    throw refuse("reduce", RETURNS_A_VALUE);
  }

  @Override
  public <T> void reduceInto(
      long n, Term1<T> term, T ifEmpty, Combiner<T> combiner, DeviceArray<T> result) {
    reduceInto(Extents.of(n), Term1.class, term, ifEmpty, combiner, result);
  }

  @Override
  public <T> void reduceInto(
      long m, long n, Term2<T> term, T ifEmpty, Combiner<T> combiner, DeviceArray<T> result) {
    reduceInto(Extents.of(m, n), Term2.class, term, ifEmpty, combiner, result);
  }

  @Override
  public <T> void reduceInto(
      long l,
      long m,
      long n,
      Term3<T> term,
      T ifEmpty,
      Combiner<T> combiner,
      DeviceArray<T> result) {
    reduceInto(Extents.of(l, m, n), Term3.class, term, ifEmpty, combiner, result);
  }

  private <T> void reduceInto(
      Extents extents,
      Class<?> face,
      Object term,
      T ifEmpty,
      Combiner<T> combiner,
      DeviceArray<T> result) {
    requireNonNull(ifEmpty, "ifEmpty");
    checkUsable();
    Step fold =
        device
            .lambdas()
            .prepareReduceInto(extents, face, term, combiner, View.of(result, "result"));
    add(fold);
    if (fold.isEmpty()) {
      fill(result, ifEmpty);
    }
  }

  @Override
  public <T> void scan(long n, Term1<T> term, Combiner<T> combiner, DeviceArray<T> prefixes) {
    checkUsable();
    add(device.lambdas().prepareScan(n, term, combiner, View.of(prefixes, "prefixes")));
  }

  @Override
  public ExactSum sum(long n, Term1<? extends Number> term) {
    throw refuse("sum", RETURNS_A_VALUE);
  }

  @Override
  public ExactSum sum(long m, long n, Term2<? extends Number> term) {
    throw refuse("sum", RETURNS_A_VALUE);
  }

  @Override
  public ExactSum sum(long l, long m, long n, Term3<? extends Number> term) {
    throw refuse("sum", RETURNS_A_VALUE);
  }

  @Override
  public void convert(NdArray<?> source, NdArray<?> target) {
    View<?, ?, ?> from = own(source, "source");
    View<?, ?, ?> to = own(target, "target");
    if (from.type() == to.type()) {
      addCopy(from, to);
      return;
    }
    Conversion.check(from, to);
    device.state().require(Conversion.needs(from.type(), to.type()));
    if (Conversion.isOneLaunch(from, to)) {
      Conversion.convert(this, device::tryAllocateBuffer, from, to);
    } else {
      add(new BufferedConversion(device, from, to));
    }
  }

  /** It borrows its buffers anew each time, so that a recording keeps none from other arrays. */
  private record BufferedConversion(
      RuntimeDevice device, View<?, ?, ?> source, View<?, ?, ?> target) implements Step {
    @Override
    public void forEachView(BiConsumer<View<?, ?, ?>, Use> action) {
      action.accept(source, Use.READ);
      action.accept(target, Use.WRITE);
    }

    @Override
    public boolean isEmpty() {
      return source.length() == 0;
    }

    @Override
    public void run(Lane lane) {
      new RuntimeStream(device, lane, RuntimeStream.Closer.DEVICE).convert(source, target);
    }
  }

  @Override
  public void launch(Kernel kernel, long workItems, Object... arguments) {
    checkUsable();
    add(Launches.prepare(device.state(), kernel, workItems, arguments));
  }

  @Override
  public synchronized void replay(Recording recording) {
    checkUsable();
    RuntimeRecording inner = RuntimeRecording.of(recording, device);
    inner.steps().forEach(step -> step.forEachView((view, _) -> view.checkOpen()));
    steps.addAll(inner.steps());
    included.add(inner);
    included.addAll(inner.included());
  }

  @Override
  public void interop(
      List<? extends NdArray<?>> reads, List<? extends NdArray<?>> writes, NativeAction action) {
    throw refuse("interop", "its action runs during the call. Call it between two replays");
  }

  @Override
  public Loan lend(DeviceArray<?> array, Access access) {
    throw refuse("lend", "it waits. Call it between two replays");
  }

  @Override
  public Event record() {
    throw refuse("An event", "it happens once. Record it on the stream that replays");
  }

  @Override
  public void waitFor(Event event) {
    throw refuse("waitFor", "an event happens once. Call it on the stream that replays");
  }

  @Override
  public void synchronize() {
    throw refuse("synchronize", "it waits. Call it on the stream that replays");
  }

  /** It closes when the body returns, as a standard stream does with its device. */
  @Override
  public void close() {}

  @Override
  public String toString() {
    return "stream '" + name() + "' of " + device;
  }
}
