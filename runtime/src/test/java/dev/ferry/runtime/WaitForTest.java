package dev.ferry.runtime;

import static dev.ferry.DataType.INT32;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.lang.foreign.MemorySegment;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** An event holds back a stream's fills and copies, whoever runs them (ORDER-5). */
class WaitForTest {
  enum Work {
    FILL_PINNED,
    FILL_PINNED_WITH_GAPS,
    PINNED_TO_PINNED,
    PLAIN_TO_PINNED,
    DEVICE_TO_PINNED,
    PLAIN_TO_OTHER_DEVICE,
    FILL_OTHER_DEVICE
  }

  /** The event's work only ever runs when something waits for it. */
  @Property(seed = "1")
  void noByteIsWrittenBeforeTheEvent(
      @ForAll Talent talent, @ForAll Work work, @ForAll boolean onOneStream) {
    LateBackend backend = new LateBackend(talent, 1 << 20).withClock();
    try (Device device = backend.open();
        Device other = new LateBackend(talent, 1 << 20).open();
        HostPinnedArray<Integer> target = device.allocatePinned(INT32, 4);
        HostPinnedArray<Integer> foreign = other.allocatePinned(INT32, 4);
        HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 4);
        DeviceArray<Integer> array = device.copyOf(HostArray.of(new int[] {7, 7, 7, 7}));
        DeviceArray<Integer> unrelated = device.allocate(INT32, 8)) {
      pinned.set(0, 7);
      List<MemorySegment> kept = List.of(target.segment(), foreign.segment());
      device.synchronize();
      Stream stream = device.uploadStream();
      Stream first = onOneStream ? stream : device.computeStream();
      first.copy(unrelated.subBuffer(0, 4), unrelated.subBuffer(4, 4));
      int[] seenBeforeEvent = {-1};
      backend.runLast(
          first, () -> seenBeforeEvent[0] = kept.stream().mapToInt(s -> s.get(JAVA_INT, 0)).sum());
      stream.waitFor(first.record());
      HostArray<Integer> plain = HostArray.of(new int[] {7, 7, 7, 7});
      switch (work) {
        case FILL_PINNED -> stream.fill(target, 7);
        case FILL_PINNED_WITH_GAPS -> stream.fill(target.slice(0, 0, 4, 2), 7);
        case PINNED_TO_PINNED -> stream.copy(pinned, target);
        case PLAIN_TO_PINNED -> stream.copy(plain, target);
        case DEVICE_TO_PINNED -> stream.copy(array, target);
        case PLAIN_TO_OTHER_DEVICE -> stream.copy(plain, foreign);
        case FILL_OTHER_DEVICE -> stream.fill(foreign, 7);
      }
      device.synchronize();
      assertEquals(0, seenBeforeEvent[0]);
      assertEquals(7, target.get(0) + foreign.get(0));
    }
  }

  @Property(seed = "1")
  void aPinnedSourceIsReadAfterTheEvent(@ForAll Talent talent) {
    LateBackend backend = new LateBackend(talent, 1 << 20).withClock();
    try (Device device = backend.open();
        HostPinnedArray<Integer> source = device.allocatePinned(INT32, 1)) {
      MemorySegment kept = source.segment();
      backend.runLast(device.computeStream(), () -> kept.set(JAVA_INT, 0, 7));
      device.uploadStream().waitFor(device.computeStream().record());
      int[] seen = new int[1];
      device.uploadStream().copy(source, HostArray.of(seen));
      assertEquals(7, seen[0]);
    }
  }

  @Property(seed = "1")
  void plainMemoryIsNotHeldAndSmallWritesSpareTheCaller(@ForAll Talent talent) {
    LateBackend backend = new LateBackend(talent, 1 << 20).withClock();
    try (Device device = backend.open();
        HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 2);
        DeviceArray<Integer> array = device.copyOf(HostArray.of(new int[2]))) {
      pinned.set(0, 1);
      device.synchronize();
      Stream stream = device.uploadStream();
      backend.runLast(backend.hold(device.computeStream()), () -> {});
      stream.waitFor(device.computeStream().record());
      int[] source = new int[2];
      int[] target = new int[2];
      stream.fill(HostArray.of(source), 7);
      stream.copy(HostArray.of(source), HostArray.of(target));
      assertArrayEquals(new int[] {7, 7}, target);
      stream.copy(HostArray.of(source), array);
      stream.copy(HostArray.of(source), pinned);
      backend.releaseAll();
      assertEquals(7, pinned.get(1));
    }
  }
}
