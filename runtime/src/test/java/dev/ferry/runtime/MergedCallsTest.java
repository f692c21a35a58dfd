package dev.ferry.runtime;

import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.primitives.Ints;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Event;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** How many driver calls a series of small copies takes, and what others see of those held back. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MergedCallsTest {
  private static final int COPIES = 200;
  private static final int PIECE = 100;
  private static final int BYTES = 4 * COPIES * PIECE;

  /** The copies that begin a series, which are not held. */
  private static final int FIRST = 4;

  private final Random random = new Random(1);
  private final List<AutoCloseable> arrays = new ArrayList<>();
  private LateBackend backend;
  private Device device;
  private Stream stream;
  private Semaphore clock;

  private void open(Talent talent) {
    backend = new LateBackend(talent, 1 << 24).withClock();
    device = backend.open();
    stream = device.defaultStream();
    clock = Merging.stopTheClock(backend, device);
  }

  @AfterEach
  void close() throws Exception {
    clock.release();
    backend.releaseAll();
    for (AutoCloseable array : arrays) {
      array.close();
    }
    device.close();
    assertEquals(0, backend.allocatedBytes);
  }

  @Test
  void neighboursBecomeOneCallInEachDirection() {
    open(Talent.PLAIN_COPIES);
    assertCalls(1, pinned(), every(1), onDevice(), every(1));
    assertCalls(1, onDevice(), every(1), pinned(), every(1));
    assertCalls(1, onDevice(), every(1), onDevice(), every(1));
    assertCalls(1, HostArray.of(noise()), every(1), onDevice(), every(1));
  }

  @Test
  void soDoNeighboursThatAreCalledOutOfOrder() {
    open(Talent.PLAIN_COPIES);
    int[] places = shuffled(every(1));
    assertCalls(1, onDevice(), places, pinned(), places);
  }

  @Test
  void theHostGathersScatteredSources() {
    open(Talent.PLAIN_COPIES);
    assertCalls(1, pinned(), uneven(), onDevice(), shuffled(every(1)));
  }

  @Test
  void evenGapsBecomeOneStridedCall() {
    open(Talent.STRIDED_ANYWHERE);
    assertCalls(1, onDevice(), every(3), pinned(), every(2));
    assertCalls(1, pinned(), uneven(), onDevice(), shuffled(every(2)));
  }

  @Test
  void aKernelDoesTheRestOnceItIsCompiled() {
    open(Talent.PLAIN_COPIES);
    assertCalls(COPIES - FIRST, pinned(), uneven(), onDevice(), uneven());
    Merging.compileTheKernel(backend, device);
    assertCalls(2, pinned(), uneven(), onDevice(), uneven());
    assertCalls(2, HostArray.of(noise()), uneven(), onDevice(), uneven());
    assertCalls(2, onDevice(), uneven(), onDevice(), uneven());
    assertCalls(3, onDevice(), uneven(), pinned(), every(1));
  }

  @Test
  void withNoRoomToLaunchTheCopiesGoOneByOne() {
    open(Talent.PLAIN_COPIES);
    Merging.compileTheKernel(backend, device);
    DeviceArray<Byte> source = onDevice();
    DeviceArray<Byte> target = onDevice();
    backend.capacityBytes = backend.allocatedBytes;
    backend.workingBytes = 1;
    assertCalls(1 + COPIES - FIRST, source, uneven(), target, uneven());
  }

  @Test
  void aCompilerThatRefusesTheKernelDoesNoHarm() {
    open(Talent.PLAIN_COPIES);
    Semaphore asked = new Semaphore(0);
    backend.onCompile =
        () -> {
          asked.release();
          throw new IllegalArgumentException("no such syntax");
        };
    DeviceArray<Byte> source = onDevice();
    DeviceArray<Byte> target = onDevice();
    for (int round = 0; round < 30; round++) {
      queue(source, uneven(), target, uneven());
      stream.synchronize();
    }
    asked.acquireUninterruptibly();
    assertCalls(COPIES - FIRST, source, uneven(), target, uneven());
  }

  @Test
  void seriesForSeveralArraysMayTakeTurns() {
    open(Talent.PLAIN_COPIES);
    List<NdArray<Byte>> sources = List.of(pinned(), pinned());
    List<NdArray<Byte>> targets = List.of(onDevice(), onDevice());
    long before = backend.commands;
    for (int i = 0; i < 2 * BYTES / PIECE; i++) {
      stream.copy(piece(sources.get(i % 2), i / 2), piece(targets.get(i % 2), i / 2));
    }
    stream.synchronize();
    assertEquals(FIRST + 2, backend.commands - before);
    assertArrayEquals(read(sources.get(0)), read(targets.get(0)));
    assertArrayEquals(read(sources.get(1)), read(targets.get(1)));
  }

  @Test
  void aReplayMakesNoMoreCallsThanItsCopiesWould() {
    open(Talent.PLAIN_COPIES);
    HostPinnedArray<Byte> source = pinned();
    DeviceArray<Byte> middle = onDevice();
    HostPinnedArray<Byte> target = pinned();
    byte[] expected = read(target);
    System.arraycopy(read(source), 0, expected, 0, COPIES * PIECE);
    try (Recording recording =
        device.record(
            recorder -> {
              for (int i = 0; i < COPIES; i++) {
                recorder.copy(piece(source, i), piece(middle, i + 1));
              }
              for (int i = 0; i < COPIES; i++) {
                recorder.copy(piece(middle, i + 1), piece(target, i));
              }
            })) {
      long before = backend.commands;
      stream.replay(recording);
      stream.synchronize();
      assertEquals(2 * (FIRST + 1), backend.commands - before, "calls");
    }
    assertArrayEquals(expected, read(target));
  }

  @Test
  void aSeriesMakesNoMarkerWhileItGoesOn() {
    open(Talent.STRIDED_ANYWHERE);
    DeviceArray<Byte> target = onDevice();
    long before = backend.markers;
    queue(HostArray.of(noise()), every(1), target, every(1));
    assertEquals(before, backend.markers);
  }

  @Test
  void heldCopiesStartWithNoFurtherCall() {
    open(Talent.PLAIN_COPIES);
    HostPinnedArray<Byte> source = pinned();
    DeviceArray<Byte> target = onDevice();
    long before = backend.commands;
    queue(source, every(1), target, every(1));
    assertEquals(FIRST, backend.commands - before);
    awaitTheClock();
    assertEquals(FIRST + 1, backend.commands - before);
  }

  @Test
  void aHeldCopyThatTheDriverRefusesFailsTheDevice() {
    open(Talent.PLAIN_COPIES);
    queue(pinned(), every(1), onDevice(), every(1));
    Semaphore refused = new Semaphore(0);
    backend.onCopy =
        () -> {
          refused.release();
          throw new IllegalStateException("refused");
        };
    clock.release();
    refused.acquireUninterruptibly();
    DeviceException failure = assertThrows(DeviceException.class, stream::synchronize);
    assertTrue(failure.getMessage().contains("refused"), failure::getMessage);
  }

  @Test
  void anotherStreamAndTheHostFollowHeldCopies() {
    open(Talent.PLAIN_COPIES);
    HostPinnedArray<Byte> source = pinned();
    HostPinnedArray<Byte> back = pinned();
    DeviceArray<Byte> target = onDevice();
    byte[] sent = read(source);
    int last = COPIES * PIECE - 1;

    queue(source, uneven(), target, every(1));
    queue(source, every(1), target, every(1));
    source.set(last, (byte) ~sent[last]);
    assertEquals(sent[last], target.get(last));

    queue(target, every(1), back, every(1));
    device.uploadStream().fill(target, (byte) 0);
    device.uploadStream().synchronize();
    assertEquals(sent[last], back.get(last));
  }

  @Test
  void theHostDoesNotGatherASourceThatIsStillToBeWritten() {
    open(Talent.PLAIN_COPIES);
    HostPinnedArray<Byte> source = pinned();
    DeviceArray<Byte> target = onDevice();
    DeviceArray<Byte> later = onDevice();
    device.downloadStream().copy(later, source);
    queue(source, shuffled(every(1)), target, every(1));
    byte[] got = Arrays.copyOf(read(target), COPIES * PIECE);
    byte[] expected = Arrays.copyOf(read(later), COPIES * PIECE);
    Arrays.sort(got);
    Arrays.sort(expected);
    assertArrayEquals(expected, got);
  }

  @Test
  void norOneThatAnEventHoldsBack() {
    open(Talent.PLAIN_COPIES);
    HostPinnedArray<Byte> source = pinned();
    DeviceArray<Byte> target = onDevice();
    var bytes = source.segment();
    backend.runLast(device.computeStream(), () -> bytes.fill((byte) 7));
    Event written = device.computeStream().record();
    backend.hold(device.computeStream());
    stream.waitFor(written);
    queue(source, uneven(), target, every(1));
    stream.record();
    backend.releaseAll();
    byte[] expected = new byte[COPIES * PIECE];
    Arrays.fill(expected, (byte) 7);
    assertArrayEquals(expected, Arrays.copyOf(read(target), expected.length));
  }

  @Test
  void aChainWithinOneArrayKeepsItsOrder() {
    open(Talent.PLAIN_COPIES);
    DeviceArray<Byte> array = onDevice();
    for (int i = 0; i < COPIES; i++) {
      stream.copy(piece(array, i), piece(array, i + 1));
    }
    assertArrayEquals(read(piece(array, 0)), read(piece(array, COPIES)));
  }

  private void awaitTheClock() {
    Semaphore recorded = new Semaphore(0);
    backend.onRecord = _ -> recorded.release();
    clock.release();
    recorded.acquireUninterruptibly();
  }

  private void assertCalls(
      int calls, NdArray<Byte> source, int[] from, NdArray<Byte> target, int[] to) {
    byte[] sent = read(source);
    byte[] expected = read(target);
    for (int i = 0; i < COPIES; i++) {
      System.arraycopy(sent, from[i] * PIECE, expected, to[i] * PIECE, PIECE);
    }
    long before = backend.commands;
    queue(source, from, target, to);
    stream.synchronize();
    assertEquals(FIRST + calls, backend.commands - before, "calls");
    assertArrayEquals(expected, read(target));
  }

  private void queue(NdArray<Byte> source, int[] from, NdArray<Byte> target, int[] to) {
    for (int i = 0; i < COPIES; i++) {
      stream.copy(piece(source, from[i]), piece(target, to[i]));
    }
  }

  private static NdArray<Byte> piece(NdArray<Byte> array, int place) {
    return array.subBuffer((long) place * PIECE, PIECE);
  }

  private static int[] every(int step) {
    return IntStream.range(0, COPIES).map(i -> i * step).toArray();
  }

  /** Leaves the first in place, so that those that are held leave no holes. */
  private int[] shuffled(int[] places) {
    Collections.shuffle(Ints.asList(places).subList(FIRST, COPIES), random);
    return places;
  }

  /** Returns places in random order, with gaps of random sizes between them. */
  private int[] uneven() {
    return shuffled(Arrays.stream(every(4)).map(place -> place + random.nextInt(3)).toArray());
  }

  private byte[] noise() {
    byte[] noise = new byte[BYTES];
    random.nextBytes(noise);
    return noise;
  }

  private HostPinnedArray<Byte> pinned() {
    HostPinnedArray<Byte> array = device.allocatePinned(INT8, BYTES);
    arrays.add(array);
    stream.copy(HostArray.of(noise()), array);
    stream.synchronize();
    return array;
  }

  private DeviceArray<Byte> onDevice() {
    DeviceArray<Byte> array = device.copyOf(HostArray.of(noise()));
    arrays.add(array);
    stream.synchronize();
    return array;
  }

  private byte[] read(NdArray<Byte> array) {
    byte[] bytes = new byte[(int) array.length()];
    stream.copy(array, HostArray.of(bytes));
    return bytes;
  }
}
