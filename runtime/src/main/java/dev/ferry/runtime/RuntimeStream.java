package dev.ferry.runtime;

import static java.util.Objects.requireNonNull;

import dev.ferry.Access;
import dev.ferry.Body1;
import dev.ferry.Body2;
import dev.ferry.Body3;
import dev.ferry.Combiner;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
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
import dev.ferry.runtime.copy.Copies;
import dev.ferry.runtime.copy.Fills;
import dev.ferry.runtime.device.Lane;
import dev.ferry.runtime.device.Step;
import dev.ferry.runtime.interop.Interop;
import dev.ferry.runtime.interop.OpenLoan;
import dev.ferry.runtime.kernel.Launches;
import dev.ferry.runtime.lambda.Extents;
import dev.ferry.runtime.order.Callbacks;
import dev.ferry.runtime.order.Timeline;
import java.util.List;

/** A stream, as applications see it. */
final class RuntimeStream implements Stream {
  /** Who closes a stream (LIFE-4). */
  enum Closer {
    USER,
    DEVICE
  }

  private final RuntimeDevice device;
  private final Lane lane;
  private final Timeline timeline;
  private final Closer closer;

  RuntimeStream(RuntimeDevice device, Lane lane, Closer closer) {
    this.device = device;
    this.lane = lane;
    this.closer = closer;
    timeline = lane.timeline();
  }

  @Override
  public Device device() {
    return device;
  }

  @Override
  public String name() {
    return timeline.name();
  }

  @Override
  public <T> void copy(NdArray<T> source, NdArray<T> target) {
    Copies.copy(lane, View.of(source, "source"), View.of(target, "target"));
  }

  @Override
  public <T> DeviceArray<T> copyOf(NdArray<T> source) {
    return copyOf(source, View.of(source, "source").shape().layout());
  }

  @Override
  public <T> DeviceArray<T> copyOf(NdArray<T> source, Layout layout) {
    return device.copyOf(lane, View.of(source, "source"), layout);
  }

  @Override
  public <T> void fill(NdArray<T> target, T value) {
    Fills.fill(lane, View.of(target, "target"), value);
  }

  @Override
  public void toDevice(HostArray<?> mapped) {
    Copies.copy(lane, View.of(mapped, "host array"), device.twinOf(mapped));
  }

  @Override
  public void fromDevice(HostArray<?> mapped) {
    Copies.copy(lane, device.twinOf(mapped), View.of(mapped, "host array"));
  }

  @Override
  public void forEach(long n, Body1 body) {
    device.lambdas().forEach(lane, Extents.of(n), Body1.class, body);
  }

  @Override
  public void forEach(long m, long n, Body2 body) {
    device.lambdas().forEach(lane, Extents.of(m, n), Body2.class, body);
  }

  @Override
  public void forEach(long l, long m, long n, Body3 body) {
    device.lambdas().forEach(lane, Extents.of(l, m, n), Body3.class, body);
  }

  @Override
  public <T> T reduce(long n, Term1<T> term, T ifEmpty, Combiner<T> combiner) {
    return device.lambdas().reduce(lane, Extents.of(n), Term1.class, term, ifEmpty, combiner);
  }

  @Override
  public <T> T reduce(long m, long n, Term2<T> term, T ifEmpty, Combiner<T> combiner) {
    return device.lambdas().reduce(lane, Extents.of(m, n), Term2.class, term, ifEmpty, combiner);
  }

  @Override
  public <T> T reduce(long l, long m, long n, Term3<T> term, T ifEmpty, Combiner<T> combiner) {
    return device.lambdas().reduce(lane, Extents.of(l, m, n), Term3.class, term, ifEmpty, combiner);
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
    View<T, ?, ?> output = View.of(result, "result");
    lane.checkUsable();
    Step fold = device.lambdas().prepareReduceInto(extents, face, term, combiner, output);
    if (fold.isEmpty()) {
      fill(result, ifEmpty);
    } else {
      fold.run(lane);
    }
  }

  @Override
  public <T> void scan(long n, Term1<T> term, Combiner<T> combiner, DeviceArray<T> prefixes) {
    View<T, ?, ?> output = View.of(prefixes, "prefixes");
    lane.checkUsable();
    run(device.lambdas().prepareScan(n, term, combiner, output));
  }

  private void run(Step step) {
    if (!step.isEmpty()) {
      step.run(lane);
    }
  }

  @Override
  public ExactSum sum(long n, Term1<? extends Number> term) {
    return device.lambdas().sum(lane, Extents.of(n), Term1.class, term);
  }

  @Override
  public ExactSum sum(long m, long n, Term2<? extends Number> term) {
    return device.lambdas().sum(lane, Extents.of(m, n), Term2.class, term);
  }

  @Override
  public ExactSum sum(long l, long m, long n, Term3<? extends Number> term) {
    return device.lambdas().sum(lane, Extents.of(l, m, n), Term3.class, term);
  }

  @Override
  public void convert(NdArray<?> source, NdArray<?> target) {
    View<?, ?, ?> from = View.of(source, "source");
    View<?, ?, ?> to = View.of(target, "target");
    if (from.type() == to.type()) {
      Copies.copy(lane, from, to);
    } else {
      lane.checkUsable();
      Conversion.convert(this, device::tryAllocateBuffer, from, to);
    }
  }

  @Override
  public void launch(Kernel kernel, long workItems, Object... arguments) {
    lane.checkUsable();
    run(Launches.prepare(device.state(), kernel, workItems, arguments));
  }

  @Override
  public void replay(Recording recording) {
    lane.checkUsable();
    RuntimeRecording.of(recording, device).replay(lane);
  }

  @Override
  public void interop(
      List<? extends NdArray<?>> reads, List<? extends NdArray<?>> writes, NativeAction action) {
    Interop.run(lane, reads, writes, action);
  }

  @Override
  public Loan lend(DeviceArray<?> array, Access access) {
    return OpenLoan.open(lane, View.of(array, "array"), access);
  }

  @Override
  public Event record() {
    lane.checkUsable();
    lane.begin();
    try {
      return new RuntimeEvent(device.state(), timeline.commands().timedFence());
    } finally {
      lane.end();
    }
  }

  @Override
  public void waitFor(Event event) {
    RuntimeEvent own = RuntimeEvent.of(event);
    lane.checkUsable();
    if (own.device() != device.state()) {
      try {
        own.await();
      } catch (DeviceException e) {
        throw device.state().explain(e, "the event's device");
      }
      return;
    }
    lane.begin();
    try {
      timeline.waitFor(own.fence());
    } finally {
      lane.end();
    }
  }

  @Override
  public void synchronize() {
    lane.checkUsable();
    timeline.commands().await(timeline.fenceAfterAll());
  }

  @Override
  public void close() {
    Callbacks.checkOutside();
    if (closer == Closer.USER) {
      timeline.end();
    }
  }

  @Override
  public String toString() {
    return "stream '" + name() + "' of " + device;
  }
}
