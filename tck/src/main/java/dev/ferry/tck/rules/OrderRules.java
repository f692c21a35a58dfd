package dev.ferry.tck.rules;

import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rules.Steps.hold;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.HostArray;
import dev.ferry.Priority;
import dev.ferry.Stream;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Pace;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** The order of work, within a stream and between streams. */
final class OrderRules {
  @Rule("ORDER-1")
  void oneStreamRunsInOrder(Rig rig) {
    Shadowed<Integer> onDevice = rig.noise(DEVICE, INT32, 41, 50);
    Shadowed<Integer> pinned = rig.noise(PINNED, INT32, 41, 50);
    Stream stream = Pace.BUSY.slowStream(rig, "busy");
    for (int row = 0; row < 40; row += 2) {
      rig.copy(stream, pinned.select(0, row), onDevice.select(0, row));
      rig.copy(stream, onDevice.select(0, row), onDevice.select(0, row + 1));
      rig.fill(stream, onDevice.select(0, row + 1).subBuffer(row, 2), row);
      rig.copy(stream, onDevice.select(0, row + 1), pinned.select(0, row + 2));
    }
    stream.synchronize();
    rig.assertMatchesShadow();
  }

  @Rule("ORDER-1")
  void workOnOneStreamNeedsNoMarker(Rig rig) {
    Shadowed<Integer> onDevice = rig.noise(DEVICE, INT32, 2, 64);
    Shadowed<Integer> pinned = rig.noise(PINNED, INT32, 64);
    rig.device().synchronize();
    int before = rig.probe().calls(Call.RECORD, Call.RECORD_TIMED, Call.WAIT_FOR, Call.AWAIT);
    for (int k = 0; k < 50; k++) {
      rig.copy(pinned, onDevice.select(0, 0));
      rig.copy(onDevice.select(0, 0), onDevice.select(0, 1));
      rig.copy(onDevice.select(0, 1).subBuffer(1, 63), pinned.subBuffer(0, 63));
    }
    assertEquals(
        before,
        rig.probe().calls(Call.RECORD, Call.RECORD_TIMED, Call.WAIT_FOR, Call.AWAIT),
        "Markers and waits");
    rig.assertMatchesShadow();
  }

  /** What an earlier operation, and then a later one, does to the bytes that they share. */
  enum Hazard {
    WRITE_READ,
    READ_WRITE,
    WRITE_WRITE
  }

  @Rule("ORDER-2")
  void conflictingWorkWaitsAcrossStreams(Rig rig, Hazard hazard, Pace pace) {
    for (Kind kind : List.of(DEVICE, PINNED)) {
      Shadowed<Integer> shared = rig.noise(kind, INT32, 100);
      Shadowed<Integer> early = rig.noise(DEVICE, INT32, 50);
      Shadowed<Integer> late = rig.noise(DEVICE, INT32, 50);
      rig.device().synchronize();
      Stream first = pace.slowStream(rig, "first" + kind);
      Stream second = rig.keep(rig.device().newStream("second" + kind));
      // The two ranges share one element.
      Shadowed<Integer> head = shared.subBuffer(1, 50);
      Shadowed<Integer> tail = shared.subBuffer(50, 50);
      if (hazard == Hazard.READ_WRITE) {
        rig.copy(first, head, early);
      } else {
        rig.copy(first, early, head);
      }
      if (hazard == Hazard.WRITE_READ) {
        rig.copy(second, tail, late);
      } else {
        rig.copy(second, late, tail);
      }
      second.synchronize();
      rig.assertMatchesShadowAndClear();
    }
  }

  @Rule("ORDER-2")
  void eachOfADozenStreamsWaitsForEachOther(Rig rig) {
    Device device = rig.device();
    List<Stream> streams =
        new ArrayList<>(
            List.of(
                device.defaultStream(),
                device.uploadStream(),
                device.downloadStream(),
                device.computeStream()));
    for (int k = 0; k < 9; k++) {
      streams.add(rig.keep(device.newStream("s" + k, List.of(Priority.values()).get(k % 3))));
    }
    rig.probe().stallFor(Duration.ofMillis(rig.scaled(1, 4, 10)));
    int pairs = streams.size() * (streams.size() - 1);
    Shadowed<Integer> source = rig.noise(PINNED, INT32, pairs, 4);
    Shadowed<Integer> shared = rig.noise(DEVICE, INT32, 4);
    Shadowed<Integer> copies = rig.noise(DEVICE, INT32, pairs, 4);
    int row = 0;
    // One pair at a time, since a reader that does wait may get a lazy producer going.
    for (Stream producer : streams) {
      for (Stream reader : streams) {
        if (reader != producer) {
          rig.copy(hold(rig, producer), source.select(0, row), shared);
          rig.copy(reader, shared, copies.select(0, row++));
          rig.probe().release();
          reader.synchronize();
        }
      }
    }
    rig.assertMatchesShadow();
  }

  @Rule("ORDER-2")
  void stridedCopiesAndFillsWaitForAHeldStream(Rig rig) {
    Stream producer = rig.device().uploadStream();
    rig.probe().stallFor(Duration.ofMillis(rig.scaled(2, 15, 15)));
    for (int second = 0; second < 3; second++) {
      Shadowed<Integer> shared = rig.noise(DEVICE, INT32, 4, 12);
      Shadowed<Integer> source = rig.noise(DEVICE, INT32, 4, 12);
      Shadowed<Integer> target = rig.noise(DEVICE, INT32, 4, 12);
      hold(rig, producer);
      rig.fill(producer, shared, 1);
      rig.copy(producer, source.slice(1, 0, 5, 1), shared.slice(1, 2, 7, 1));
      switch (second) {
        case 0 -> rig.copy(shared.slice(1, 1, 9, 1), target.slice(1, 3, 11, 1));
        case 1 -> rig.fill(shared.slice(1, 4, 9, 1), 2);
        default -> rig.fill(shared.select(0, 2), 3);
      }
      // A driver with no fill of its own may make Ferry wait for a staging slot.
      rig.probe().abandon();
      rig.stream().synchronize();
      rig.assertMatchesShadowAndClear();
    }
  }

  @Rule("ORDER-2")
  void writeWaitsForEveryReader(Rig rig, Pace pace) {
    Shadowed<Long> shared = rig.noise(DEVICE, INT64, 64);
    List<Shadowed<Long>> copies =
        IntStream.range(0, 3).mapToObj(_ -> rig.noise(PINNED, INT64, 64)).toList();
    for (Shadowed<Long> copy : copies) {
      rig.copy(pace.slowStream(rig, "to" + copy), shared, copy);
    }
    rig.fill(shared, 0L);
    rig.stream().synchronize();
    rig.assertMatchesShadow();
  }

  @Rule("ORDER-2")
  void pinnedBytesAreKnownHoweverTheyAreWrapped(Rig rig) {
    Shadowed<Integer> pinned = rig.noise(PINNED, INT32, 64);
    Shadowed<Integer> source = rig.noise(DEVICE, INT32, 64);
    Shadowed<Integer> target = rig.noise(DEVICE, INT32, 32);
    MemorySegment bytes = pinned.host().segment().asSlice(40, 128);
    Stream slow = Pace.DELAYED.slowStream(rig, "slow");
    for (MemorySegment again : List.of(bytes, MemorySegment.ofBuffer(bytes.asByteBuffer()))) {
      HostArray<Integer> wrapper = HostArray.of(INT32, again);
      rig.copy(slow, source, pinned);
      rig.stream().copy(wrapper, target.array());
      target.expectCopyOf(pinned.subBuffer(10, 32));
      rig.copy(slow, pinned, source);
      rig.stream().fill(wrapper, 7);
      pinned.subBuffer(10, 32).expectAll(7);
      rig.assertMatchesShadow();
    }
  }

  @Rule("ORDER-3")
  void separateRangesAndSharedReadsDoNotWait(Rig rig) {
    Shadowed<Integer> source = rig.noise(PINNED, INT32, 50);
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, 200);
    Shadowed<Integer> back = rig.noise(PINNED, INT32, 100);
    Stream held = rig.keep(rig.device().newStream("held"));
    rig.device().synchronize();
    rig.probe().hold(held);
    rig.copy(held, source, array.subBuffer(50, 50));
    rig.copy(held, array.subBuffer(150, 50), back.subBuffer(0, 50));
    rig.copy(source, array.subBuffer(0, 50));
    rig.copy(source, array.subBuffer(100, 50));
    rig.copy(array.subBuffer(150, 50), back.subBuffer(50, 50));
    rig.stream().synchronize();
    rig.probe().release();
    rig.assertMatchesShadow();
  }

  @Rule("ORDER-3")
  void callerDoesNotWaitForAnotherStream(Rig rig) {
    Shadowed<Integer> source = rig.noise(PINNED, INT32, 50);
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, 50);
    Shadowed<Integer> back = rig.noise(PINNED, INT32, 50);
    Device device = rig.device();
    device.synchronize();
    rig.probe().hold(device.uploadStream());
    rig.copy(device.uploadStream(), source, array);
    rig.copy(device.downloadStream(), array, back);
    rig.probe().release();
    rig.assertMatchesShadow();
  }

  @Rule("ORDER-9")
  void seriesOfSmallCopiesArriveForAnotherStream(Rig rig) {
    int count = rig.scaled(40, 200, 200);
    Shadowed<Integer> source = rig.noise(PINNED, INT32, 2L * count + 1, 16);
    Shadowed<Integer> target = rig.noise(DEVICE, INT32, 3L * count, 16);
    Shadowed<Integer> seen = rig.noise(DEVICE, INT32, 3L * count, 16);
    List<Integer> rows = new ArrayList<>();
    for (int k = 0; k < 2 * count; k++) {
      rows.add(k < count ? k : 2 * k - count);
    }
    Collections.shuffle(rows.subList(count, 2 * count), rig.random());
    rows.add(rows.get(2 * count - 3));
    for (int k = 0; k < rows.size(); k++) {
      rig.copy(rig.device().uploadStream(), source.select(0, k), target.select(0, rows.get(k)));
    }
    rig.copy(rig.device().computeStream(), target, seen);
    rig.assertMatchesShadow();
  }

  @Rule("ORDER-4")
  void hostAccessWaitsForTheWorkOnTheView(Rig rig, Pace pace) {
    Shadowed<Integer> pinned = rig.noise(PINNED, INT32, 64);
    Shadowed<Integer> onDevice = rig.noise(DEVICE, INT32, 64);
    rig.copy(pace.slowStream(rig, "download"), onDevice, pinned);
    assertEquals(pinned.expected().get(63), pinned.host().get(63));
    rig.fill(pinned, 1);
    rig.copy(pace.slowStream(rig, "upload"), pinned, onDevice);
    rig.set(pinned, 9, 2);
    rig.copy(pace.slowStream(rig, "again"), pinned.subBuffer(0, 32), onDevice.subBuffer(32, 32));
    pinned.host().segment().fill((byte) 0);
    pinned.expectAll(0);
    rig.assertMatchesShadow();
  }

  @Rule("ORDER-4")
  void hostAccessIgnoresWorkOnOtherBytes(Rig rig) {
    Shadowed<Integer> pinned = rig.noise(PINNED, INT32, 64);
    Shadowed<Integer> onDevice = rig.noise(DEVICE, INT32, 32);
    rig.device().synchronize();
    rig.probe().hold(rig.stream());
    rig.copy(onDevice, pinned.subBuffer(0, 32));
    rig.set(pinned, 32, 5);
    assertEquals(5, pinned.host().get(32));
    assertEquals(5, pinned.host().subBuffer(32, 32).segment().get(JAVA_INT, 0));
    rig.probe().release();
    rig.assertMatchesShadow();
  }
}
