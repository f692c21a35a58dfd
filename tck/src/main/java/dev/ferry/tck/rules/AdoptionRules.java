package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.READ_WRITE;
import static dev.ferry.Capability.ADOPT;
import static dev.ferry.Capability.INTEROP;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.assertMentions;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rules.Steps.assertWorks;
import static dev.ferry.tck.rules.Steps.hold;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.HostArray;
import dev.ferry.Loan;
import dev.ferry.NdArray;
import dev.ferry.spi.Location;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import dev.ferry.tck.rig.Warnings;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** Arrays in another library's device memory. */
final class AdoptionRules {
  @Rule(value = "ADOPT-1", needs = ADOPT)
  void adoptedArrayIsTheLibrarysMemory(Rig rig) {
    Library library = rig.keep(new Library(rig, 6 * 8 * 4));
    HostArray<Integer> model =
        HostArray.of(INT32, MemorySegment.ofArray(library.shadow)).reshape(COLUMN_MAJOR, 6, 8);
    for (Object handle : library.handles()) {
      try (DeviceArray<Integer> array =
          rig.device().adopt(handle, library::release, INT32, COLUMN_MAJOR, 6, 8)) {
        assertEquals(0, rig.device().memory().usedBytes(), "usedBytes");
        assertArrayEquals(model.toIntArray(), array.toIntArray(), "The adopted elements");
        int value = rig.value(INT32);
        rig.stream().fill(array.select(0, 2), value);
        rig.stream().fill(model.select(0, 2), value);
      }
      rig.device().synchronize();
      library.assertMatchesShadow();
    }
  }

  @Rule(value = "ADOPT-1", needs = ADOPT)
  void adoptedArrayStartsAtAnyElementAndKeepsItsNeighbours(Rig rig) {
    Library library = rig.keep(new Library(rig, 1024));
    for (DataType<?> type : List.of(INT8, INT16, INT32, INT64, COMPLEX128)) {
      workOnPart(rig, library, type, 19 * type.byteSize());
    }
  }

  /** Ferry chooses wide copies and fills by the offset alone. */
  @Rule(value = "ADOPT-1", needs = ADOPT)
  void adoptedMemoryIsAlignedLikeAnyOther(Rig rig) {
    Library library = rig.keep(new Library(rig, 64));
    for (int offset = 0; offset <= 17; offset++) {
      Region bytes = rig.probe().adopt(library.handles().getFirst(), offset, 9);
      try (Memory memory = bytes.memory()) {
        long start =
            memory
                .segment()
                .map(MemorySegment::address)
                .or(() -> memory.location().map(Location::byteOffset))
                .orElseThrow(() -> new AssertionError("Adopted memory has no location()"));
        assertEquals(0, start % 16, "The start, modulo 16, of memory adopted at " + offset);
      }
    }
  }

  private static <T> void workOnPart(Rig rig, Library library, DataType<T> type, int byteOffset) {
    HostArray<T> model =
        HostArray.of(type, MemorySegment.ofArray(library.shadow))
            .subBuffer(byteOffset / type.byteSize(), 32);
    T value = rig.value(type);
    NdArray<T> noise = rig.noise(DEVICE, type, 4, 4).array();
    try (DeviceArray<T> part = library.adopt(type, byteOffset, 32)) {
      for (NdArray<T> array : List.of(part, model)) {
        rig.stream().fill(array.subBuffer(0, 16), value);
        rig.stream().copy(noise.transpose(), array.reshape(4, 8).slice(1, 1, 8, 2));
        rig.stream().copy(array.subBuffer(17, 9), array.subBuffer(23, 9));
      }
    }
    rig.device().synchronize();
    library.assertMatchesShadow();
  }

  @Rule(value = "ADOPT-1", needs = ADOPT)
  void twoPartsOfOneAllocationWorkTogether(Rig rig) {
    Library library = rig.keep(new Library(rig, 1024));
    HostArray<Integer> model = HostArray.of(INT32, MemorySegment.ofArray(library.shadow));
    try (DeviceArray<Integer> rows = library.adopt(INT32, 4, new long[] {5, 3}, new long[] {7, 1});
        DeviceArray<Integer> wide =
            library.adopt(INT32, 128, new long[] {5, 3}, new long[] {11, 1})) {
      rig.stream().copy(rows, wide);
    }
    rig.stream()
        .copy(
            model.subBuffer(1, 35).reshape(5, 7).slice(1, 0, 3),
            model.subBuffer(32, 55).reshape(5, 11).slice(1, 0, 3));
    rig.device().synchronize();
    library.assertMatchesShadow();
  }

  @Rule(
      value = "ADOPT-1",
      needs = {ADOPT, KERNELS})
  void kernelWorksOnAnAdoptedArray(Rig rig) {
    Library library = rig.keep(new Library(rig, 400));
    try (DeviceArray<Integer> array = library.adopt(INT32, 20, 70)) {
      rig.stream().launch(Kernels.ADD, 70, 5, array);
    }
    Kernels.add(MemorySegment.ofArray(library.shadow), 5, 5, 75);
    rig.device().synchronize();
    library.assertMatchesShadow();
  }

  @Rule(value = "ADOPT-1", needs = ADOPT)
  void unsuitableMemoryIsRefusedAndNotReleased(Rig rig) {
    Library library = rig.keep(new Library(rig, 256));
    Device device = rig.device();
    Class<IllegalArgumentException> bad = IllegalArgumentException.class;
    long[] extents = {4, 3};
    refuses(bad, () -> library.adopt(INT32, 6, 4), "4 bytes", "2 past");
    refuses(bad, () -> library.adopt(INT32, -4, 4), -4);
    refuses(bad, () -> library.adopt(INT32, 0, extents, new long[] {3, -1}), "backwards");
    refuses(bad, () -> library.adopt(INT32, 0, extents, new long[] {0, 1}), "repeats");
    refuses(bad, () -> library.adopt(INT32, 0, extents, new long[] {2, 1}), "overlaps");
    refuses(bad, () -> library.adopt(INT32, 0, extents, new long[] {1L << 61, 1}), "long");
    refuses(bad, () -> library.adopt(INT32, 0, extents, new long[] {1}), "2 strides");
    refuses(bad, () -> device.adopt("text", library::release, INT32, ROW_MAJOR, 4));
    MemorySegment heap = MemorySegment.ofArray(new int[4]);
    refuses(bad, () -> device.adopt(heap, library::release, INT32, ROW_MAJOR, 4), "native");
    Object handle = library.handles().getFirst();
    try (DeviceArray<Integer> fixed =
        device.adopt(handle, 0, () -> {}, INT32, READ_ONLY, extents, new long[] {3, 1})) {
      refuses(bad, () -> rig.stream().fill(fixed, 1), "READ_ONLY");
    }
    device.synchronize();
    assertEquals(0, library.releases(), "Releases");
    assertWorks(rig);
  }

  @Rule(value = "ADOPT-2", needs = ADOPT)
  void releaseWaitsForTheWorkAndLeavesTheBytes(Rig rig) throws InterruptedException {
    Library library = rig.keep(new Library(rig, 64));
    Shadowed<Byte> source = rig.noise(PINNED, INT8, 64);
    DeviceArray<Byte> array = library.adopt(INT8, 0, 64);
    hold(rig, rig.device().uploadStream()).copy(source.array(), array);
    array.close();
    array.close();
    assertEquals(0, library.releases(), "Releases while its work was held");
    rig.probe().release();
    rig.device().uploadStream().synchronize();
    rig.eventually("the release", () -> library.releases() > 0);
    rig.device().synchronize();
    assertEquals(1, library.releases(), "Releases");
    System.arraycopy(source.array().toByteArray(), 0, library.shadow, 0, 64);
    library.assertMatchesShadow();
  }

  @Rule(
      value = "ADOPT-2",
      needs = {ADOPT, INTEROP})
  void releaseWaitsForALoanAndOutlivesTheDevice(Rig rig) {
    Library library = rig.keep(new Library(rig, 64));
    Device device = rig.another(Rig.options()).device();
    Object handle = library.handles().getFirst();
    long[] eight = {8};
    long[] unit = {1};
    DeviceArray<Integer> lent =
        device.adopt(handle, 0, library::release, INT32, READ_WRITE, eight, unit);
    device.adopt(handle, 32, library::release, INT32, READ_WRITE, eight, unit).named("forgotten");
    device.adopt(0L, library::release, INT32, ROW_MAJOR, 0);
    try (Loan _ = device.defaultStream().lend(lent, READ_ONLY);
        Warnings warnings = new Warnings()) {
      warnings.requireReadable();
      lent.close();
      device.close();
      assertMentions(warnings.take(), "1 array left open", "forgotten");
      assertEquals(2, library.releases(), "Releases after the device closed");
    }
    assertEquals(3, library.releases(), "Releases after the loan closed");
  }

  @Rule(value = "ADOPT-2", needs = ADOPT)
  void releaseThatThrowsIsLoggedAndHarmless(Rig rig) {
    Library library = rig.keep(new Library(rig, 64));
    Device device = rig.device();
    try (Warnings warnings = new Warnings()) {
      warnings.requireReadable();
      device.adopt(library.handles().getFirst(), device::close, INT8, ROW_MAJOR, 64).close();
      assertMentions(warnings.take(), "release action", "IllegalStateException");
    }
    assertWorks(rig);
  }

  @Rule(value = "ADOPT-2", needs = ADOPT)
  void failedDeviceReleasesWhenItCloses(Rig parent) {
    Library library = parent.keep(new Library(parent, 64));
    Rig rig = parent.another(Rig.options());
    DeviceArray<Byte> array =
        rig.device().adopt(library.handles().getFirst(), library::release, INT8, ROW_MAJOR, 64);
    NdArray<Byte> source = rig.noise(PINNED, INT8, 64).array();
    rig.probe().failNextCommand(new DeviceException("the kit's failure"));
    rig.stream().copy(source, array);
    refuses(DeviceException.class, rig.device()::synchronize);
    array.close();
    assertEquals(0, library.releases(), "Releases while commands may still run");
    rig.close();
    assertEquals(1, library.releases(), "Releases");
  }

  @Rule(value = "ADOPT-3", needs = ADOPT)
  void bytesAreAdoptedOnceAtATime(Rig rig) {
    Library library = rig.keep(new Library(rig, 256));
    Device other = rig.another(Rig.options()).device();
    Object handle = library.handles().getFirst();
    try (DeviceArray<Byte> _ = library.adopt(INT8, 101, 50)) {
      for (int[] range : new int[][] {{101, 50}, {0, 102}, {150, 9}, {120, 1}, {0, 256}}) {
        refuses(IllegalStateException.class, () -> library.adopt(INT8, range[0], range[1]));
      }
      refuses(
          IllegalStateException.class, () -> other.adopt(handle, () -> {}, INT8, ROW_MAJOR, 200));
      library.adopt(INT8, 0, 101).close();
      library.adopt(INT8, 151, 9).close();
    }
    rig.device().synchronize();
    library.adopt(INT8, 0, 256).close();
    rig.device().synchronize();
    assertEquals(4, library.releases(), "Releases");
  }

  @Rule(
      value = "ADOPT-3",
      needs = {ADOPT, INTEROP})
  void ferrysOwnMemoryIsNotAdopted(Rig rig) {
    DeviceArray<Integer> own = rig.allocate(INT32, 100);
    Long handle;
    try (Loan loan = rig.stream().lend(own, READ_ONLY)) {
      handle = loan.memory(own, Long.class);
    }
    Executable adoption = () -> rig.device().adopt(handle, () -> {}, INT32, ROW_MAJOR, 10);
    refuses(IllegalStateException.class, adoption, "already has");
    assertWorks(rig);
  }
}
