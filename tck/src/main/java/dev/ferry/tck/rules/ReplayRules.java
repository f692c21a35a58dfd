package dev.ferry.tck.rules;

import static dev.ferry.Capability.INTEROP;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.assertAtMost;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Rig.MIB;
import static dev.ferry.tck.rules.Steps.hold;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.ferry.Access;
import dev.ferry.Counters;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Event;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Loan;
import dev.ferry.Profile;
import dev.ferry.Profile.Activity;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Routine;
import dev.ferry.tck.rig.Shadowed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Recordings of copies, fills and launches. */
final class ReplayRules {
  /** Returns copies that rotate the three parts of an array, so that each replay changes it. */
  private static Routine rotation(Rig rig, Shadowed<Integer> array) {
    Shadowed<Integer> spare = rig.noise(DEVICE, INT32, 10);
    return new Routine(rig, "rotation")
        .copy(array.subBuffer(0, 10), spare)
        .copy(array.subBuffer(10, 10), array.subBuffer(0, 10))
        .copy(array.subBuffer(20, 10), array.subBuffer(10, 10))
        .copy(spare, array.subBuffer(20, 10));
  }

  private static void replayAndCompare(Rig rig, Routine routine) {
    for (int round = 0; round < 3; round++) {
      routine.replay(rig.stream());
      rig.assertMatchesShadow();
    }
  }

  @Rule("REPLAY-1")
  void eachReplayRunsEveryCopyInOrder(Rig rig) {
    replayAndCompare(rig, rotation(rig, rig.noise(DEVICE, INT32, 31)));
  }

  @Rule("REPLAY-1")
  void replayTakesAnyViewsOfDeviceAndPinnedArrays(Rig rig) {
    for (DataType<?> type : List.of(INT8, INT16, INT32, COMPLEX128)) {
      replayAndCompare(rig, ofEveryKind(rig, type));
      rig.assertMatchesShadowAndClear();
    }
  }

  private static <T> Routine ofEveryKind(Rig rig, DataType<T> type) {
    Shadowed<T> a = rig.noise(DEVICE, type, 40, 37);
    Shadowed<T> b = rig.noise(DEVICE, type, 37, 40);
    Shadowed<T> host = rig.noise(PINNED, type, 40, 37);
    return new Routine(rig, "everyKind")
        .copy(host.subBuffer(3, 50), a.subBuffer(7, 50))
        .copy(a.transpose(), b)
        .fill(b.subBuffer(1, 9), rig.value(type))
        .fill(b.slice(1, 1, 40, 3), rig.value(type))
        .copy(b.select(1, 0), b.select(1, 38))
        .copy(b.subBuffer(0, 100), b.subBuffer(1, 100))
        .copy(b.subBuffer(5, 61), host.subBuffer(1, 61))
        .fill(b.subBuffer(0, 0), rig.value(type))
        .copy(b.select(1, 2), host.select(0, 4))
        .copy(host.subBuffer(0, 20), host.subBuffer(11, 20))
        .fill(host.select(1, 5), rig.value(type))
        .copy(host.select(1, 4), a.select(1, 6))
        .copy(b.select(0, 3), a.select(1, 0))
        .copy(a.select(0, 1), a.select(0, 39));
  }

  @Rule("REPLAY-1")
  void replayTakesLargeCopiesThatOverlap(Rig rig) {
    int length = rig.fit(3 * MIB) / 4;
    Shadowed<Integer> a = rig.noise(DEVICE, INT32, length);
    Shadowed<Integer> b = rig.noise(DEVICE, INT32, length);
    Routine routine =
        new Routine(rig, "large")
            .copy(a.subBuffer(0, length - 5), a.subBuffer(5, length - 5))
            .copy(a, b)
            .fill(a.subBuffer(0, length / 2), 7);
    routine.replay(rig.stream());
    routine.replay(rig.stream());
    rig.assertMatchesShadow();
  }

  @Rule(value = "REPLAY-1", needs = KERNELS)
  void eachLaunchKeepsItsOwnArguments(Rig rig) {
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, 700);
    Routine routine = new Routine(rig, "launches");
    for (int k = 0; k < 40; k++) {
      routine.add(rig.random().nextInt(), array.subBuffer(3 * k + 1, 1 + 13 * k));
    }
    routine.replay(rig.stream());
    Kernels.add(rig, rig.stream(), 5, array.subBuffer(9, 30));
    replayAndCompare(rig, routine);
  }

  @Rule("REPLAY-1")
  void replaysAreOrderedAmongTheWorkOfAllStreams(Rig rig) {
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, 30);
    Shadowed<Integer> input = rig.noise(PINNED, INT32, 12);
    Shadowed<Integer> seen = rig.noise(DEVICE, INT32, 6, 30);
    Routine routine = rotation(rig, array).copy(input.subBuffer(0, 3), array.subBuffer(4, 3));
    List<Stream> streams = List.of(rig.device().uploadStream(), rig.device().computeStream());
    streams.forEach(rig.probe()::delay);
    for (int round = 0; round < 6; round++) {
      rig.fill(streams.get(round % 2), array.subBuffer(round * 4L, 2), round);
      routine.replay(streams.get(1 - round % 2));
      routine.replay(streams.get(round / 3));
      rig.copy(rig.stream(), array, seen.select(0, round));
      rig.set(input, 1, round);
    }
    rig.assertMatchesShadow();
  }

  @Rule("REPLAY-1")
  void replayFindsNewArraysZeroed(Rig rig) {
    Shadowed<Integer> read = Steps.recycled(rig, DEVICE);
    Shadowed<Integer> written = Steps.recycled(rig, DEVICE);
    new Routine(rig, "first")
        .fill(read.subBuffer(4, 2), 3)
        .copy(read.subBuffer(0, 9), written.subBuffer(100, 9))
        .replay(rig.device().computeStream());
    rig.assertMatchesShadow();
  }

  @Rule(value = "REPLAY-1", needs = KERNELS)
  void threadsReplayOneRecordingOnTheirOwnStreams(Rig rig) throws Exception {
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, 50);
    Recording recording = new Routine(rig, "twice").add(1, array).add(2, array).recording();
    int rounds = rig.scaled(5, 50, 1000);
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<?>> done = new ArrayList<>();
      for (int k = 0; k < 3; k++) {
        Stream stream = rig.keep(rig.device().newStream("s" + k));
        done.add(
            threads.submit(
                () -> {
                  for (int round = 0; round < rounds; round++) {
                    stream.replay(recording);
                  }
                }));
      }
      for (Future<?> each : done) {
        each.get();
      }
    }
    array.expectEach(value -> value + 9 * rounds);
    rig.assertMatchesShadow();
  }

  @Rule("REPLAY-1")
  void replayDoesNotWaitAndHoldsUpNoOtherWork(Rig rig) {
    Routine routine = rotation(rig, rig.noise(DEVICE, INT32, 30));
    Shadowed<Integer> other = rig.noise(DEVICE, INT32, 30);
    Routine unrelated = rotation(rig, other);
    Stream held = hold(rig, rig.device().computeStream());
    routine.replay(held);
    routine.replay(held);
    unrelated.replay(rig.stream());
    rig.assertMatchesShadow(rig.stream(), other);
    routine.close();
    rig.probe().release();
    rig.assertMatchesShadow();
  }

  @Rule("REPLAY-1")
  void recordingMayReplayAnotherAndMoveMappedArrays(Rig rig) {
    Device device = rig.device();
    HostPinnedArray<Integer> host = rig.allocatePinned(INT32, 4);
    DeviceArray<Integer> twin = rig.keep(device.map(host));
    Recording shift =
        rig.keep(device.record(s -> s.copy(twin.subBuffer(0, 3), twin.subBuffer(1, 3))));
    Recording outer =
        rig.keep(
            device.record(
                s -> {
                  s.toDevice(host);
                  s.replay(shift);
                  s.replay(shift);
                  s.fromDevice(host.subBuffer(1, 3));
                }));
    rig.stream().copy(HostArray.of(new int[] {1, 2, 3, 4}), host);
    rig.stream().replay(outer);
    assertArrayEquals(new int[] {1, 1, 1, 2}, host.toIntArray());
    shift.close();
    refuses(IllegalStateException.class, () -> rig.stream().replay(outer), "closed");
  }

  @Rule("REPLAY-1")
  void driverWithNoRoomForAGraphStillReplays(Rig rig) {
    Routine routine = rotation(rig, rig.noise(DEVICE, INT32, 30));
    rig.probe().throwFromNext(Call.BUILD_GRAPH, new DeviceOutOfMemoryException("No room"));
    replayAndCompare(rig, routine);
  }

  @Rule("REPLAY-2")
  void recordingRunsNothing(Rig rig) {
    Routine routine = rotation(rig, rig.noise(DEVICE, INT32, 30));
    rig.device().synchronize();
    int commands = rig.probe().calls(Call.COMMANDS);
    assertSame(rig.device(), routine.recording().device());
    rig.stream().replay(rig.keep(rig.device().record(_ -> {})));
    rig.device().synchronize();
    assertEquals(commands, rig.probe().calls(Call.COMMANDS), "Commands");
    assertEquals(0, rig.device().counters().count(Activity.DEVICE_COPY), "Copies");
    rig.assertMatchesShadow();
  }

  @Rule("REPLAY-2")
  void whatWouldWaitOrAllocateIsRefused(Rig rig) {
    Device device = rig.device();
    DeviceArray<Integer> array = rig.allocate(INT32, 4);
    HostPinnedArray<Integer> pinned = rig.allocatePinned(INT32, 4);
    Event event = rig.stream().record();
    List<Consumer<Stream>> onItsStream =
        List.of(
            s -> s.reduce(4, i -> array.get(i), 0, Integer::sum),
            s -> s.sum(4, i -> array.get(i)),
            s -> s.copyOf(array),
            s -> s.interop(List.of(), List.of(), _ -> {}),
            s -> s.lend(array, Access.READ_ONLY),
            s -> s.record(),
            s -> s.waitFor(event),
            s -> s.synchronize());
    for (Consumer<Stream> body : onItsStream) {
      refuses(IllegalStateException.class, () -> device.record(body), "cannot be recorded");
    }
    List<Consumer<Stream>> elsewhere =
        List.of(
            _ -> rig.stream().fill(array, 1),
            _ -> array.get(0),
            _ -> pinned.set(0, 1),
            _ -> array.close(),
            _ -> device.allocate(INT32, 1),
            _ -> device.synchronize(),
            _ -> device.record(_ -> {}));
    for (Consumer<Stream> body : elsewhere) {
      refuses(IllegalStateException.class, () -> device.record(body), "Device.record");
    }
    assertArrayEquals(new int[4], array.toIntArray());
  }

  @Rule("REPLAY-2")
  void badOperationThrowsWhileRecordingAndIsLeftOut(Rig rig) {
    Shadowed<Integer> shadowed = rig.noise(DEVICE, INT32, 4);
    DeviceArray<Integer> array = shadowed.onDevice();
    HostArray<Integer> plain = HostArray.of(new int[4]);
    HostArray<Integer> wrapped = HostArray.of(INT32, rig.allocatePinned(INT32, 4).segment());
    DeviceArray<Integer> far = rig.another(Rig.options()).allocate(INT32, 4);
    DeviceArray<Integer> closed = rig.allocate(INT32, 4);
    closed.close();
    Class<IllegalArgumentException> bad = IllegalArgumentException.class;
    List<Stream> kept = new ArrayList<>();
    Recording recording =
        rig.device()
            .record(
                s -> {
                  kept.add(s);
                  refuses(bad, () -> s.copy(plain, array), "plain memory", "source");
                  refuses(bad, () -> s.copy(array, wrapped), "plain memory", "target");
                  refuses(bad, () -> s.fill(plain, 1), "plain memory");
                  refuses(bad, () -> s.convert(array, HostArray.of(new long[4])), "plain memory");
                  refuses(bad, () -> s.copy(far, array), "another device");
                  refuses(bad, () -> s.copy(array.subBuffer(0, 3), array), "[3]", "[4]");
                  refuses(bad, () -> s.fill(array.withAccess(Access.READ_ONLY), 1), "READ_ONLY");
                  refuses(IllegalStateException.class, () -> s.fill(closed, 1), "closed");
                  s.fill(array.subBuffer(1, 1), 9);
                });
    refuses(IllegalStateException.class, () -> kept.getFirst().fill(array, 1), "closed");
    rig.stream().replay(rig.keep(recording));
    shadowed.subBuffer(1, 1).expectAll(9);
    rig.assertMatchesShadow();
  }

  @Rule("REPLAY-3")
  void replayAfterAnArrayIsClosedThrowsAndChangesNothing(Rig rig) {
    for (int length : new int[] {0, 30}) {
      Shadowed<Integer> last = rig.noise(DEVICE, INT32, length);
      Routine routine = rotation(rig, rig.noise(DEVICE, INT32, 30)).fill(last, 1);
      routine.replay(rig.stream());
      rig.discard(last);
      rig.fresh(DEVICE, INT32, ROW_MAJOR, length);
      refuses(
          IllegalStateException.class,
          () -> rig.stream().replay(routine.recording()),
          last.toString(),
          "closed");
      rig.assertMatchesShadow();
    }
  }

  @Rule(value = "REPLAY-3", needs = INTEROP)
  void replayThatConflictsWithALoanThrowsAndChangesNothing(Rig rig) {
    Shadowed<Integer> lent = rig.noise(DEVICE, INT32, 8);
    Shadowed<Integer> pinned = rig.noise(PINNED, INT32, 8);
    Routine whole = rotation(rig, rig.noise(DEVICE, INT32, 30)).fill(lent, 1);
    Routine inParts = rotation(rig, rig.noise(DEVICE, INT32, 30)).fill(pinned, 2).fill(lent, 3);
    try (Loan _ = rig.stream().lend(lent.onDevice(), Access.READ_ONLY)) {
      refuses(IllegalStateException.class, () -> rig.stream().replay(whole.recording()), lent);
      refuses(IllegalStateException.class, () -> rig.stream().replay(inParts.recording()), lent);
      rig.assertMatchesShadow();
    }
    whole.replay(rig.stream());
    inParts.replay(rig.stream());
    rig.assertMatchesShadow();
  }

  @Rule("REPLAY-3")
  void closedOrForeignRecordingIsRefused(Rig rig) {
    Routine routine = rotation(rig, rig.noise(DEVICE, INT32, 30));
    Recording recording = routine.recording();
    Stream far = rig.another(Rig.options()).stream();
    refuses(IllegalArgumentException.class, () -> far.replay(recording), "another device");
    Stream ended = rig.device().newStream("ended");
    ended.close();
    refuses(IllegalStateException.class, () -> ended.replay(recording), "'ended' is closed");
    routine.replay(rig.stream());
    recording.close();
    recording.close();
    refuses(IllegalStateException.class, () -> rig.stream().replay(recording), "closed");
    rig.assertMatchesShadow();
  }

  @Rule("REPLAY-3")
  void closedRecordingsLeaveNothingBehind(Rig rig) {
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, 30);
    int[] objects = new int[rig.scaled(4, 20, 200)];
    for (int round = 0; round < objects.length; round++) {
      Routine routine =
          new Routine(rig, "r" + round)
              .fill(array.subBuffer(0, 1), round)
              .copy(array.subBuffer(0, 29), array.subBuffer(1, 29));
      routine.replay(rig.stream());
      routine.close();
      rig.device().synchronize();
      objects[round] = rig.probe().openObjects();
    }
    assertAtMost(objects[0], objects[objects.length - 1], "The driver's open objects");
    rig.assertMatchesShadow();
  }

  @Rule("REPLAY-3")
  void closingTheDeviceReleasesAnOpenRecording(Rig rig) {
    Rig own = rig.another(Rig.options());
    Routine routine = rotation(own, own.noise(DEVICE, INT32, 30));
    Stream stream = own.stream();
    routine.replay(stream);
    own.assertMatchesShadowAndClear();
    own.device().close();
    assertEquals(0, own.probe().openObjects(), "The driver's open objects");
    refuses(IllegalStateException.class, () -> stream.replay(routine.recording()), "Device");
  }

  @Rule(value = "REPLAY-4", needs = KERNELS)
  void countersAndProfilesSeeEachOperation(Rig rig) {
    Device device = rig.device();
    DeviceArray<Integer> array = rig.allocate(INT32, 100).named("array");
    HostPinnedArray<Integer> pinned = rig.allocatePinned(INT32, 100);
    Consumer<Stream> calls =
        s -> {
          s.copy(pinned, array);
          s.fill(array.subBuffer(0, 7), 1);
          s.fill(array.subBuffer(0, 0), 1);
          s.launch(Kernels.ADD, 100, 1, array);
          s.copy(array.subBuffer(0, 5), array.subBuffer(50, 5));
          s.copy(array.subBuffer(0, 25), pinned.subBuffer(0, 25));
        };
    Recording recording = rig.keep(device.record(calls));
    Consumer<Stream> replay = s -> s.replay(recording);
    assertEquals(counted(rig, calls), counted(rig, replay), "What the counters gained");
    assertEquals(profiled(rig, calls), profiled(rig, replay), "The profile");
  }

  private static List<Long> counted(Rig rig, Consumer<Stream> work) {
    Stream stream = hold(rig, rig.stream());
    Counters before = rig.device().counters();
    work.accept(stream);
    Counters after = rig.device().counters();
    rig.probe().release();
    List<Long> gains = new ArrayList<>(List.of(after.inFlight()));
    Arrays.stream(Activity.values())
        .forEach(
            activity -> {
              gains.add(after.count(activity) - before.count(activity));
              gains.add(after.bytes(activity) - before.bytes(activity));
            });
    return gains;
  }

  private static List<String> profiled(Rig rig, Consumer<Stream> work) {
    try (Profile profile = rig.device().startProfile()) {
      work.accept(rig.stream());
      return profile.entries().stream()
          .map(e -> "%s %s %s %s".formatted(e.activity(), e.name(), e.count(), e.bytes()))
          .sorted()
          .toList();
    }
  }
}
