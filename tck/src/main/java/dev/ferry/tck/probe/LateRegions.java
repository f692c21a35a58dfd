package dev.ferry.tck.probe;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/**
 * Strided copies and fills that the probe has taken on a real queue's behalf. The queue is offered
 * each when its turn comes, and may still decline: it then gets a plain copy for each run.
 */
final class LateRegions implements AutoCloseable {
  private final Driver driver;
  private final CommandQueue queue;
  private final List<Memory> patterns = new ArrayList<>();

  LateRegions(Driver driver, CommandQueue queue) {
    this.driver = driver;
    this.queue = queue;
  }

  /**
   * Returns false if the queue lacks the method, so that Ferry's other ways are tested late too.
   */
  boolean mayTake(Call call) {
    try {
      Method method =
          call == Call.TRY_COPY
              ? queue.getClass().getMethod("tryCopy", Region.class, Region.class)
              : queue.getClass().getMethod("tryFill", Region.class, byte[].class);
      return method.getDeclaringClass() != CommandQueue.class;
    } catch (NoSuchMethodException e) {
      throw new LinkageError("The SPI has changed", e);
    }
  }

  void copy(Region source, Region target) {
    if (!queue.tryCopy(source, target)) {
      for (long run = 0; run < target.byteSize() / target.runBytes(); run++) {
        queue.copy(
            source.memory(),
            start(source, run),
            target.memory(),
            start(target, run),
            target.runBytes());
      }
    }
  }

  void fill(Region target, byte[] pattern) {
    if (queue.tryFill(target, pattern)) {
      return;
    }
    patterns.add(driver.allocatePinned(target.runBytes()));
    MemorySegment bytes = patterns.getLast().segment().orElseThrow();
    for (long at = 0; at < target.runBytes(); at += pattern.length) {
      MemorySegment.copy(pattern, 0, bytes, JAVA_BYTE, at, pattern.length);
    }
    for (long run = 0; run < target.byteSize() / target.runBytes(); run++) {
      queue.copy(patterns.getLast(), 0, target.memory(), start(target, run), target.runBytes());
    }
  }

  private static long start(Region region, long run) {
    long start = region.byteOffset();
    long rest = run;
    for (int axis = region.rank() - 1; axis >= 0; axis--) {
      start += rest % region.extent(axis) * region.byteStride(axis);
      rest /= region.extent(axis);
    }
    return start;
  }

  /** Frees what the fills needed. The queue is closed. */
  @Override
  public void close() {
    patterns.forEach(Memory::close);
  }
}
