package dev.ferry.tck.rules;

import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DataType;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Difference;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import dev.ferry.tck.rig.Skip;
import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What the tests of several suites do. */
final class Steps {
  private Steps() {}

  /** Checks that the device still moves bytes. */
  static void assertWorks(Rig rig) {
    Shadowed<Integer> onDevice = rig.noise(DEVICE, INT32, 17);
    rig.copy(rig.noise(PINNED, INT32, 5), onDevice.subBuffer(3, 5));
    rig.assertMatchesShadow();
  }

  /** Returns an untouched array of 301 integers, in memory that was dirty if Ferry reuses it. */
  static Shadowed<Integer> recycled(Rig rig, Kind kind) {
    rig.discard(rig.noise(kind, INT32, 301));
    return rig.fresh(kind, INT32, ROW_MAJOR, 301);
  }

  /** Returns a new array of rank 1 with the given elements. */
  static <T> Shadowed<T> computed(
      Rig rig, Kind kind, DataType<T> type, int length, IntFunction<T> element) {
    byte[] bytes = new byte[length * type.byteSize()];
    for (int k = 0; k < length; k++) {
      type.write(MemorySegment.ofArray(bytes), (long) k * type.byteSize(), element.apply(k));
    }
    return rig.holding(bytes, kind, type, ROW_MAJOR, length);
  }

  /** Queues a slow download, and returns a check that reads its target with no wait of Ferry's. */
  static Runnable slowDownload(Rig rig, Supplier<Stream> slow) {
    Shadowed<Long> source = rig.noise(DEVICE, INT64, 100);
    Shadowed<Long> between = rig.noise(DEVICE, INT64, 100);
    Shadowed<Long> target = rig.noise(PINNED, INT64, 100);
    byte[] expected = rig.assertMatchesShadow(rig.stream(), source);
    MemorySegment kept = target.host().segment();
    Stream stream = slow.get();
    rig.copy(stream, source, between);
    rig.copy(stream, between, target);
    return () ->
        Difference.assertNone(
            "a download said to be done", INT64, expected, kept.toArray(JAVA_BYTE));
  }

  /** Returns {@code stream}, whose later work the probe holds until it is released. */
  static Stream hold(Rig rig, Stream stream) {
    rig.device().synchronize();
    rig.probe().hold(stream);
    return stream;
  }

  static long[] strides(NdArray<?> array) {
    return IntStream.range(0, array.rank()).mapToLong(array::stride).toArray();
  }

  static void requireJavaKernels(Rig rig) {
    if (!rig.probe().runsOnHost()) {
      throw Skip.notApplicable("Driver.runsOnHost: the device runs no Java kernels");
    }
  }

  static Skip noClock() {
    return Skip.notApplicable("CommandQueue.tryRecordTimed: the driver has no clock");
  }

  static void assertFreeBytesAreInRange(Rig rig) {
    long total = rig.info().totalBytes();
    long free = rig.probe().freeBytes().orElse(0);
    assertTrue(
        0 <= free && free <= total,
        "freeBytes() is %s, on a device of %s bytes".formatted(free, total));
  }
}
