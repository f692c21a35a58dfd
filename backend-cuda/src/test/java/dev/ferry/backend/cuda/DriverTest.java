package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fast paths, below the runtime, which would hide one that declined by falling back. */
@ExtendWith(Installed.class)
class DriverTest {
  private static final int SIZE = 1 << 20;

  private final Random random = new Random(7);
  private Driver driver;
  private CommandQueue queue;
  private Memory first;
  private Memory second;
  private Memory pinned;
  private Memory transit;

  @BeforeEach
  void open() {
    driver = CudaDriver.open(Installed.gpu());
    queue = driver.newQueue("test", Priority.NORMAL);
    first = driver.allocate(SIZE);
    second = driver.allocate(SIZE);
    pinned = driver.allocatePinned(SIZE);
    transit = driver.allocatePinned(SIZE);
  }

  @AfterEach
  void close() {
    queue.close();
    List.of(first, second, pinned, transit).forEach(Memory::close);
    driver.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 8, 16})
  void copiesRandomRegionsOfEveryRank(int itemBytes) {
    for (int rank = 1; rank <= 8; rank++) {
      long[] extents = random.longs(rank, 2, rank < 5 ? 7 : 3).toArray();
      long runBytes = itemBytes * (1L + random.nextInt(3));
      List<Integer> order = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
      Region target = padded(second, itemBytes, runBytes, extents, order);
      Collections.shuffle(order, random);
      assertCopies(padded(first, itemBytes, runBytes, extents, order), target);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 8, 16})
  void transposesBatchesWithRaggedEdges(int itemBytes) {
    long[] extents = {70, 3, 33, 2};
    Region source = padded(first, itemBytes, itemBytes, extents, List.of(1, 3, 2, 0));
    assertCopies(source, padded(second, itemBytes, itemBytes, extents, List.of(0, 1, 2, 3)));

    extents = new long[] {70, 3, 45};
    source = padded(first, itemBytes, itemBytes, extents, List.of(1, 2, 0));
    Region target = padded(second, itemBytes, itemBytes, extents, List.of(0, 1, 2));
    assertTrue(new Axes(source, target, itemBytes).tryArrangeForTiles());
    assertCopies(source, target);
  }

  @Test
  void loopsWhenThereIsMoreWorkThanTheGridHolds() {
    long[] extents = {9000, 8, 9};
    Region target = new Region(second, 0, 1, extents, new long[] {73, 9, 1});
    assertCopies(new Region(first, 0, 1, extents, new long[] {72, 1, 8}), target);
    assertCopies(new Region(first, 0, 1, extents, new long[] {80, 10, 1}), target);
  }

  @Test
  void movesPlanesAndBoxesToAndFromPinnedMemory() {
    Region plane = new Region(pinned, 3, 70, new long[] {9}, new long[] {101});
    Region devicePlane = new Region(first, 5, 70, new long[] {9}, new long[] {77});
    Region box = new Region(pinned, 3, 7, new long[] {4, 5}, new long[] {11 * 6, 11});
    Region deviceBox = new Region(first, 1, 7, new long[] {4, 5}, new long[] {9 * 8, 9});
    assertCopies(plane, devicePlane);
    assertCopies(devicePlane, plane);
    assertCopies(box, deviceBox);
    assertCopies(deviceBox, box);
  }

  @ParameterizedTest
  @CsvSource({
    "slices that are no whole number of rows apart, 4, 5, 61, 10",
    "a pitch above the device's largest, 2, 2, 4294967296, 2147483648",
    "axes in the other order, 4, 5, 10, 40",
    "many short rows, 40, 50, 500, 10"
  })
  void declinesWhatACopyEngineCannotDoWell(
      String what, long depth, long height, long slice, long pitch) {
    long[] extents = {depth, height};
    Region source = new Region(pinned, 0, 8, extents, new long[] {slice, pitch});
    Region target = new Region(first, 0, 8, extents, new long[] {16 * height, 16});
    assertFalse(queue.tryCopy(source, target), what);
  }

  @ParameterizedTest
  @CsvSource({"1,1", "2,1", "2,2", "4,2", "4,4", "8,4", "8,8", "16,1", "16,8", "16,16"})
  void fillsRunsAndRegions(int length, int period) {
    byte[] pattern = new byte[length];
    for (int index = 0; index < length; index++) {
      pattern[index] = (byte) (0x81 + index % period);
    }
    for (Region target :
        List.of(
            new Region(first, length, 37L * length, new long[0], new long[0]),
            new Region(first, 32, 4096, new long[0], new long[0]),
            padded(first, length, 3L * length, new long[] {5, 2, 4}, List.of(0, 1, 2)))) {
      byte[] expected = writeNoise(first);
      for (long run : runs(target)) {
        for (int index = 0; index < target.runBytes(); index++) {
          expected[(int) run + index] = pattern[index % length];
        }
      }
      assertTrue(queue.tryFill(target, pattern));
      assertArrayEquals(expected, read(first), target.toString());
    }
  }

  @Test
  void pinsMoreThanTwoGibibytes() {
    long size = (1L << 31) + 4096;
    try (Memory large = driver.allocatePinned(size)) {
      byte[] expected = writeNoise(first);
      queue.copy(first, 0, large, size - SIZE, SIZE);
      finish();
      assertArrayEquals(
          expected, large.segment().orElseThrow().asSlice(size - SIZE).toArray(JAVA_BYTE));
    }
  }

  @Test
  void reportsFreeMemoryAndSurvivesAShortage() {
    long total = Installed.gpu().totalBytes();
    long free = driver.freeBytes().orElseThrow();
    assertTrue(free > 0 && free <= total - 2 * SIZE, free + " of " + total);
    assertThrows(DeviceOutOfMemoryException.class, () -> driver.allocate(total));
    assertArrayEquals(writeNoise(first), read(first));
  }

  @Test
  void timesInBothDirections() {
    try (TimedMarker before = queue.tryRecordTimed().orElseThrow()) {
      writeNoise(first);
      try (TimedMarker after = queue.tryRecordTimed().orElseThrow()) {
        after.await();
        assertTrue(after.nanosSince(before) > 0);
        assertEquals(after.nanosSince(before), -before.nanosSince(after), 1000);
      }
    }
  }

  @Test
  void givesEachPriorityItsOwnLevelOnANonBlockingStream() {
    int[] levels = new int[3];
    int[] flags = new int[1];
    int next = 0;
    for (Priority priority : List.of(Priority.HIGH, Priority.NORMAL, Priority.LOW)) {
      int[] level = new int[1];
      try (CommandQueue made = driver.newQueue("test", priority)) {
        CUstream stream = (CUstream) made.nativeHandles().getLast();
        made.interop(() -> JCudaDriver.cuStreamGetPriority(stream, level));
        made.interop(() -> JCudaDriver.cuStreamGetFlags(stream, flags));
      }
      levels[next++] = level[0];
      assertEquals(CUstream_flags.CU_STREAM_NON_BLOCKING, flags[0]);
    }
    assertTrue(levels[0] < levels[2] && levels[0] <= levels[1] && levels[1] <= levels[2]);
  }

  /** A region whose axes lie in memory in {@code order}, slowest first, with a gap after each. */
  private static Region padded(
      Memory memory, int itemBytes, long runBytes, long[] extents, List<Integer> order) {
    long[] strides = new long[extents.length];
    long stride = runBytes + itemBytes;
    for (int axis : order.reversed()) {
      strides[axis] = stride;
      stride = stride * extents[axis] + itemBytes;
    }
    return new Region(memory, itemBytes, runBytes, extents, strides);
  }

  private static long[] runs(Region region) {
    LongStream starts = LongStream.of(region.byteOffset());
    for (int axis = 0; axis < region.rank(); axis++) {
      long extent = region.extent(axis);
      long stride = region.byteStride(axis);
      starts = starts.flatMap(start -> LongStream.range(0, extent).map(i -> start + i * stride));
    }
    return starts.toArray();
  }

  private void assertCopies(Region source, Region target) {
    byte[] from = writeNoise(source.memory());
    byte[] expected = writeNoise(target.memory());
    long[] reads = runs(source);
    long[] writes = runs(target);
    for (int run = 0; run < reads.length; run++) {
      System.arraycopy(
          from, (int) reads[run], expected, (int) writes[run], (int) source.runBytes());
    }
    assertTrue(queue.tryCopy(source, target));
    assertArrayEquals(expected, read(target.memory()), source + " to " + target);
  }

  private byte[] writeNoise(Memory memory) {
    byte[] noise = new byte[SIZE];
    random.nextBytes(noise);
    transit.segment().orElseThrow().copyFrom(MemorySegment.ofArray(noise));
    queue.copy(transit, 0, memory, 0, SIZE);
    finish();
    return noise;
  }

  private byte[] read(Memory memory) {
    queue.copy(memory, 0, transit, 0, SIZE);
    finish();
    return transit.segment().orElseThrow().toArray(JAVA_BYTE);
  }

  private void finish() {
    try (Marker marker = queue.record()) {
      marker.await();
    }
  }
}
