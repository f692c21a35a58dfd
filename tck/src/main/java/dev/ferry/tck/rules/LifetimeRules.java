package dev.ferry.tck.rules;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.assertMentions;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rules.Steps.assertWorks;
import static dev.ferry.tck.rules.Steps.hold;
import static dev.ferry.tck.rules.Steps.slowDownload;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Event;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Priority;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Crowd;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Pace;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import dev.ferry.tck.rig.Warnings;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** Closing arrays, streams and devices. */
final class LifetimeRules {
  @Rule("LIFE-1")
  void pinnedArrayClosesDuringItsDownload(Rig rig, Pace pace) {
    Shadowed<Integer> source = rig.noise(DEVICE, INT32, 500);
    Shadowed<Integer> target = rig.noise(PINNED, INT32, 500);
    rig.copy(pace.slowStream(rig, "slow"), source, target);
    rig.discard(target);
    Shadowed<Integer> next = rig.fresh(PINNED, INT32, ROW_MAJOR, 500);
    next.host()
        .segment()
        .copyFrom(MemorySegment.ofArray(IntStream.generate(() -> 9).limit(500).toArray()));
    next.expectAll(9);
    rig.device().synchronize();
    rig.assertMatchesShadow();
  }

  @Rule("LIFE-1")
  void arrayClosesWhileAnotherStreamReadsIt(Rig rig, Pace pace) {
    for (Kind kind : List.of(DEVICE, PINNED)) {
      Shadowed<Integer> source = rig.noise(kind, INT32, 500);
      Shadowed<Integer> target = rig.noise(DEVICE, INT32, 500);
      rig.copy(pace.slowStream(rig, "reader" + kind), source, target);
      rig.discard(source);
      Shadowed<Integer> next = rig.fresh(kind, INT32, ROW_MAJOR, 500);
      rig.fill(next.subBuffer(0, 400), 1);
      rig.assertMatchesShadow(rig.stream(), next);
      rig.assertMatchesShadowAndClear();
    }
  }

  @Rule("LIFE-1")
  void closingDoesNotWaitWithOrWithoutAPool(Rig parent) {
    for (DeviceOptions options : List.of(Rig.options(), Rig.options().withoutPool())) {
      Rig rig = parent.another(options);
      Shadowed<Integer> source = rig.noise(PINNED, INT32, 500);
      Shadowed<Integer> between = rig.noise(DEVICE, INT32, 500);
      Shadowed<Integer> target = rig.noise(DEVICE, INT32, 500);
      hold(rig, rig.stream());
      rig.copy(source, between);
      rig.copy(between, target);
      rig.discard(source);
      rig.discard(between);
      rig.probe().release();
      rig.device().trim();
      rig.assertMatchesShadow();
    }
  }

  @Rule("LIFE-2")
  void onlyTheOwnerEndsViewsAndSegments(Rig rig) {
    DeviceArray<Integer> array = rig.allocate(INT32, 8);
    HostPinnedArray<Integer> pinned = rig.allocatePinned(INT32, 8);
    DeviceArray<Integer> view = array.subBuffer(0, 8);
    HostPinnedArray<Integer> pinnedView = pinned.subBuffer(0, 8);
    view.close();
    pinnedView.close();
    assertSame(array, view.transpose().owner());
    assertSame(pinned, pinnedView.reinterpret(INT8).owner());
    rig.stream().fill(view, 3);
    rig.stream().copy(view, pinnedView);
    MemorySegment segment = pinnedView.segment();
    HostArray<Integer> wrapper = HostArray.of(INT32, segment);
    assertEquals(3, segment.get(JAVA_INT, 28));
    array.close();
    pinned.close();
    assertFalse(view.isOpen() || pinnedView.isOpen(), "A view outlived its owner");
    refuses(IllegalStateException.class, () -> rig.stream().fill(view, 1));
    refuses(IllegalStateException.class, () -> pinnedView.get(0));
    refuses(IllegalStateException.class, () -> wrapper.get(0));
    refuses(IllegalStateException.class, () -> segment.get(JAVA_INT, 0));
  }

  @Rule("LIFE-2")
  void memoryThatANativeCallHoldsIsNotReused(Rig rig) throws Exception {
    HostPinnedArray<Byte> pinned = rig.allocatePinned(INT8, 64);
    MemorySegment segment = pinned.segment();
    Pipe pipe = Pipe.open();
    rig.keep(pipe.source());
    rig.keep(pipe.sink());
    CompletableFuture<Thread> reader = new CompletableFuture<>();
    Future<?> read =
        Crowd.PLATFORM.start(
            _ -> {
              reader.complete(Thread.currentThread());
              pipe.source().read(segment.asByteBuffer());
            });
    rig.eventually("a native read to start", () -> read.isDone() || isInNativeRead(reader.join()));
    pinned.close();
    assertFalse(pinned.isOpen());
    rig.noise(PINNED, INT8, 64);
    pipe.sink().write(ByteBuffer.wrap(rig.bytes(64)));
    Crowd.join(read);
    rig.assertMatchesShadow();
    rig.device().trim();
    rig.eventually("the segment to end", () -> !segment.scope().isAlive());
  }

  private static boolean isInNativeRead(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    return stack.length > 0
        && stack[0].getClassName().startsWith("sun.nio.ch.")
        && stack[0].getMethodName().equals("read0");
  }

  @Rule("LIFE-3")
  void closingTwiceDoesNothing(Rig rig) {
    for (Kind kind : List.of(DEVICE, PINNED)) {
      Shadowed<Integer> first = rig.noise(kind, INT32, 100);
      rig.discard(first);
      rig.noise(kind, INT32, 100);
      first.close();
      rig.noise(kind, INT32, 100);
    }
    Stream stream = rig.device().newStream("twice");
    stream.close();
    stream.close();
    assertEquals(800, rig.device().memory().usedBytes());
    rig.assertMatchesShadowAndClear();
    rig.device().close();
    rig.device().close();
  }

  @Rule("LIFE-3")
  void whateverIsClosedRefusesWork(Rig rig) {
    Device device = rig.device();
    Stream open = rig.stream();
    Stream stream = device.newStream("ended");
    DeviceArray<Integer> array = rig.allocate(INT32, 4).named("gone");
    DeviceArray<Integer> other = rig.allocate(INT32, 4);
    HostPinnedArray<Integer> pinned = rig.allocatePinned(INT32, 4).named("gone");
    HostArray<Integer> host = HostArray.of(new int[4]);
    Event event = open.record();
    array.close();
    pinned.close();
    assertAllClosed(
        "gone",
        () -> open.copy(array, other),
        () -> open.copy(other, pinned),
        () -> open.fill(array, 1),
        () -> device.copyOf(array),
        () -> device.map(pinned),
        () -> array.subBuffer(0, 1),
        () -> pinned.set(0, 1),
        pinned::segment);
    stream.close();
    assertAllClosed(
        "ended",
        () -> stream.copy(host, other),
        () -> stream.fill(host, 1),
        () -> stream.waitFor(event),
        stream::record,
        stream::synchronize);
    other.close();
    device.close();
    assertAllClosed(
        "closed",
        () -> device.allocate(INT8, 1),
        () -> device.allocatePinned(INT8, 0),
        () -> device.map(host),
        () -> device.newStream("late"),
        () -> open.fill(host, 1),
        open::record,
        device::synchronize,
        device::trim);
  }

  private static void assertAllClosed(String name, Executable... calls) {
    for (Executable call : calls) {
      refuses(IllegalStateException.class, call, name);
    }
  }

  @Rule("LIFE-4")
  void closedStreamFinishesItsWork(Rig rig, Pace pace) {
    Shadowed<Integer> source = rig.noise(PINNED, INT32, 100);
    Shadowed<Integer> target = rig.noise(DEVICE, INT32, 100);
    Event event;
    try (Stream stream = pace.slowStream(rig, "brief")) {
      rig.copy(stream, source, target.subBuffer(0, 100));
      event = stream.record();
      rig.copy(stream, target.subBuffer(0, 10), target.subBuffer(90, 10));
    }
    rig.assertMatchesShadow(rig.stream(), target);
    assertTrue(event.isDone());
  }

  @Rule("LIFE-4")
  void closingAStreamDoesNotWait(Rig rig) {
    Stream stream = rig.device().newStream("held");
    Runnable assertArrived = slowDownload(rig, () -> hold(rig, stream));
    stream.close();
    rig.probe().release();
    rig.device().synchronize();
    assertArrived.run();
  }

  @Rule("LIFE-4")
  void standardStreamsIgnoreClose(Rig rig) {
    Device device = rig.device();
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, 8);
    for (Stream stream :
        List.of(
            device.defaultStream(),
            device.uploadStream(),
            device.downloadStream(),
            device.computeStream())) {
      stream.close();
      rig.fill(stream, array, rig.value(INT32));
      rig.assertMatchesShadow(stream, array);
    }
  }

  @Rule("LIFE-4")
  void streamsOfEveryPriorityWork(Rig rig, Priority priority) {
    try (Stream stream = rig.device().newStream("ranked", priority)) {
      rig.copy(stream, rig.noise(PINNED, INT32, 8), rig.noise(DEVICE, INT32, 8));
    }
    rig.assertMatchesShadow();
  }

  @Rule("LIFE-5")
  void closingADeviceWaitsAndFreesEverything(Rig parent) {
    Rig rig = parent.independent();
    Device device = rig.device();
    Stream slow = Pace.DELAYED.slowStream(rig, "slow");
    DeviceArray<Integer> array = device.allocate(INT32, 100);
    HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 100);
    MemorySegment segment = pinned.segment();
    device.map(HostArray.of(new int[9]));
    if (rig.info().supports(KERNELS)) {
      slow.launch(Kernels.ADD, 100, 1, array);
    }
    slow.copy(array, pinned);
    Event event = slow.record();
    try (Warnings _ = new Warnings()) {
      device.close();
    }
    assertTrue(event.isDone(), "close did not wait");
    assertTrue(rig.probe().isClosed(), "The driver was not closed");
    assertEquals(0, rig.probe().openObjects(), "Driver objects left open");
    assertFalse(array.isOpen() || pinned.isOpen() || segment.scope().isAlive());
  }

  @Rule("LIFE-5")
  void arraysLeftOpenAreLogged(Rig rig) {
    Device device = rig.another(Rig.options().withAllocationStacks()).device();
    device.allocate(INT8, 777).named("forgotten");
    device.allocate(INT8, 5).named("tidy").close();
    try (Warnings warnings = new Warnings()) {
      warnings.requireReadable();
      device.close();
      String log = warnings.take();
      assertMentions(log, "forgotten", 777, "arraysLeftOpenAreLogged");
      assertFalse(log.contains("tidy") || log.contains("view"), log);
      rig.device().allocatePinned(INT8, 333).named("misclosed").subBuffer(0, 1).close();
      rig.device().close();
      assertMentions(warnings.take(), "misclosed", 333, "view");
      rig.another(Rig.options()).device().close();
      assertEquals("", warnings.take(), "The log of a tidy device");
    }
  }

  @Rule("LIFE-6")
  void eachOpenIsIndependent(Rig parent) {
    Rig first = parent.independent();
    Rig second = parent.independent();
    first.noise(DEVICE, INT32, 100);
    second.noise(DEVICE, INT32, 100);
    second.noise(PINNED, INT32, 100);
    first.noise(PINNED, INT32, 100);
    assertEquals(400, second.device().memory().usedBytes());
    first.assertMatchesShadow();
    first.close();
    assertWorks(second);
    Device limited = parent.another(Rig.options().withMemoryLimit(100)).device();
    refuses(DeviceOutOfMemoryException.class, () -> limited.allocate(INT8, 101));
    assertWorks(parent);
  }
}
