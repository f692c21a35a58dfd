package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Capability.PIN;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT8;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Rig.MIB;
import static dev.ferry.tck.rules.Steps.hold;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Difference;
import dev.ferry.tck.rig.Pace;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import dev.ferry.tck.rig.Skip;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The caller's own memory as a pinned array, and pinned arrays on other devices. */
final class PinRules {
  /** The collector frees it, so a driver that keeps it too long cannot crash the kit. */
  private static HostArray<Short> noise(Rig rig, int length) {
    MemorySegment bytes = Arena.ofAuto().allocate(2L * length + 3).asSlice(3);
    return HostArray.of(INT16, bytes.copyFrom(MemorySegment.ofArray(rig.bytes(2 * length))));
  }

  @Rule(value = "PIN-1", needs = PIN)
  void deviceReachesPinnedMemoryWhileTheCallerGoesOn(Rig rig) {
    HostArray<Short> host = noise(rig, 35 * 12).reshape(COLUMN_MAJOR, 35, 12);
    short[] before = host.toShortArray();
    Shadowed<Short> source = rig.noise(DEVICE, INT16, 35, 12);
    DeviceArray<Short> target = rig.allocate(INT16, 35, 12);
    MemorySegment kept = host.segment();
    try (HostPinnedArray<Short> pinned = rig.device().pin(host)) {
      assertTrue(pinned.isContiguous(COLUMN_MAJOR), "It has the layout of the host array");
      assertEquals(kept.address(), pinned.segment().address(), "Its address");
      Stream stream = hold(rig, rig.stream());
      stream.copy(pinned.select(1, 3), target.select(1, 3));
      rig.probe().release();
      stream.copy(pinned, target);
      rig.probe().delay(stream);
      stream.copy(source.array(), pinned);
    }
    assertArrayEquals(before, target.toShortArray(), "What the device read");
    assertArrayEquals(
        source.array().transpose().toShortArray(),
        HostArray.of(INT16, kept).toShortArray(),
        "What the device wrote");
  }

  @Rule(value = "PIN-1", needs = PIN)
  void megabytesArePinnedToTheLastByte(Rig rig) {
    HostArray<Short> host = noise(rig, rig.fit(5 * MIB) / 2 - 1);
    try (HostPinnedArray<Short> pinned = pinOrSkip(rig, host)) {
      assertExchanges(rig, pinned);
    }
  }

  @Rule(value = "PIN-1", needs = PIN)
  void neighbourStaysPinnedWhenAnArrayCloses(Rig rig) {
    // A driver locks whole pages, and the middle part shares one with a neighbour at least.
    HostArray<Short> host = noise(rig, 300);
    try (HostPinnedArray<Short> middle = rig.device().pin(host.subBuffer(100, 100))) {
      for (int start : new int[] {0, 200}) {
        try (HostPinnedArray<Short> neighbour = pinOrSkip(rig, host.subBuffer(start, 100))) {
          assertExchanges(rig, neighbour);
        }
        assertExchanges(rig, middle);
      }
    }
  }

  /** A system may limit what can be locked, or refuse a page that is locked already. */
  private static HostPinnedArray<Short> pinOrSkip(Rig rig, HostArray<Short> host) {
    try {
      return rig.device().pin(host);
    } catch (IllegalArgumentException | DeviceOutOfMemoryException refused) {
      throw Skip.notApplicable("Driver.pin: " + refused.getMessage());
    }
  }

  /** Has the device read all of {@code pinned}, and then write all of it. */
  private static void assertExchanges(Rig rig, HostPinnedArray<Short> pinned) {
    byte[] before = pinned.segment().toArray(JAVA_BYTE);
    Shadowed<Short> source = rig.noise(DEVICE, INT16, pinned.length());
    byte[] expected = rig.assertMatchesShadow(rig.stream(), source);
    DeviceArray<Short> target = rig.allocate(INT16, pinned.length());
    rig.stream().copy(pinned, target);
    rig.stream().copy(source.array(), pinned);
    Difference.assertNone(
        "the caller's memory", INT16, expected, pinned.segment().toArray(JAVA_BYTE));
    Difference.assertNone(
        "what the device read", INT16, before, target.reinterpret(INT8).toByteArray());
  }

  @Rule(value = "PIN-1", needs = PIN)
  void closeWaitsForTheWork(Rig rig) {
    HostArray<Short> host = noise(rig, 500);
    MemorySegment kept = host.segment();
    Shadowed<Short> source = rig.noise(DEVICE, INT16, 500);
    byte[] expected = rig.assertMatchesShadow(rig.stream(), source);
    try (HostPinnedArray<Short> pinned = rig.device().pin(host)) {
      Pace.DELAYED.slowStream(rig, "slow").copy(source.array(), pinned);
    }
    Difference.assertNone("the caller's memory", INT16, expected, kept.toArray(JAVA_BYTE));
    rig.device().pin(host).close();
  }

  @Rule(value = "PIN-1", needs = PIN)
  void olderWrappersAreOrderedWhileItIsPinned(Rig rig) {
    HostArray<Short> host = noise(rig, 100);
    HostArray<Short> middle = host.subBuffer(20, 50);
    DeviceArray<Short> source = rig.noise(DEVICE, INT16, 50).onDevice();
    short[] expected = source.toShortArray();
    try (HostPinnedArray<Short> pinned = rig.device().pin(middle)) {
      Stream slow = Pace.DELAYED.slowStream(rig, "slow");
      slow.copy(source, pinned);
      assertEquals(expected[5], host.get(25), "An element of the older wrapper");
      slow.fill(pinned, (short) 3);
      rig.stream().copy(middle, source);
      assertEquals((short) 3, source.get(49), "An element copied from the older wrapper");
      host.set(70, (short) 1);
      refuses(IllegalStateException.class, () -> rig.stream().fill(host, (short) 0), "pinned");
    }
    rig.stream().fill(host, (short) 9);
    assertEquals((short) 9, host.get(25));
  }

  @Rule(value = "PIN-1", needs = PIN)
  void pinKeepsAccessAndRefusesWhatCannotStay(Rig rig) {
    Device device = rig.device();
    HostArray<Short> host = noise(rig, 12);
    refuses(IllegalArgumentException.class, () -> device.pin(HostArray.of(new int[4])), "native");
    refuses(
        IllegalArgumentException.class, () -> device.pin(host.slice(0, 0, 12, 2)), "contiguous");
    try (HostPinnedArray<Short> fixed = device.pin(host.withAccess(READ_ONLY));
        HostPinnedArray<Short> empty = device.pin(host.subBuffer(12, 0))) {
      refuses(IllegalArgumentException.class, () -> rig.stream().fill(fixed, (short) 1));
      assertEquals(0, empty.segment().byteSize());
      assertEquals(0, device.memory().pinnedUsedBytes(), "pinnedUsedBytes");
    }
  }

  @Rule(value = "ADOPT-3", needs = PIN)
  void bytesArePinnedOnceAtATime(Rig rig) {
    Device device = rig.device();
    Device other = rig.another(Rig.options()).device();
    HostArray<Short> host = noise(rig, 100);
    HostPinnedArray<Short> own = rig.allocatePinned(INT16, 10);
    refuses(IllegalStateException.class, () -> device.pin(own));
    refuses(IllegalStateException.class, () -> other.pin(HostArray.of(INT16, own.segment())));
    try (HostPinnedArray<Short> _ = device.pin(host.subBuffer(10, 50))) {
      refuses(IllegalStateException.class, () -> device.pin(host));
      refuses(IllegalStateException.class, () -> other.pin(host.subBuffer(59, 5)));
    }
    other.pin(host).close();
  }
}
