package dev.ferry.tck.rig;

import static dev.ferry.tck.rig.Expectations.assertAtMost;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.LongStream;

/** Looks for a leak on the Java heap, down to one small object for each round of some work. */
public final class Heap {
  private static final int WINDOWS = 8;
  private static final int FLAT_WINDOWS = 2;
  private static final int BYTES_A_ROUND = 12;
  private static final int LEAST_SLACK = 32 << 10;

  private Heap() {}

  /**
   * Runs {@code window}, which does {@code rounds} rounds, until the heap is the same after it
   * twice. Caches fill and other threads allocate, but only a leak grows with nearly every window.
   * Once is not enough, because what earlier work left may be collected just as fast as a leak
   * grows.
   */
  public static void assertFlat(int rounds, Runnable window) {
    long slack = Math.max(LEAST_SLACK, (long) BYTES_A_ROUND * rounds);
    if (staysFlat(slack, window)) {
      return;
    }
    long[] growths = new long[WINDOWS];
    long last = exactLiveBytes();
    int flatWindows = 0;
    for (int k = 0; k < WINDOWS; k++) {
      window.run();
      growths[k] = exactLiveBytes() - last;
      last += growths[k];
      if (Math.abs(growths[k]) <= slack && ++flatWindows == FLAT_WINDOWS) {
        return;
      }
    }
    Arrays.sort(growths);
    assertAtMost(slack, growths[1], "Growth of the Java heap in each %s rounds".formatted(rounds));
  }

  private static boolean staysFlat(long slack, Runnable window) {
    long before = liveBytes();
    for (int k = 0; k < FLAT_WINDOWS; k++) {
      window.run();
      if (Math.abs(liveBytes() - before) > slack) {
        return false;
      }
    }
    return true;
  }

  /** The serial collector leaves some dead objects in place, except at every fourth time. */
  private static long exactLiveBytes() {
    return LongStream.generate(Heap::liveBytes).limit(4).min().orElseThrow();
  }

  private static long liveBytes() {
    Reference<Object> canary = new WeakReference<>(new Object());
    System.gc();
    if (!canary.refersTo(null)) {
      throw Skip.notRun("System.gc() is turned off, so the live heap cannot be measured.");
    }
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .map(MemoryPoolMXBean::getCollectionUsage)
        .filter(Objects::nonNull)
        .mapToLong(MemoryUsage::getUsed)
        .sum();
  }
}
